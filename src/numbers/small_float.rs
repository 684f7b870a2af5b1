use crate::spirv::Val;
use crate::types::FloatFormat;
/// On the host: the value of a bit pattern.
pub(super) fn value_of(_format: FloatFormat, _bits: u64) -> f32 {
    unimplemented!()
}
/// f32 -> the nearest value of the format, as an f32.
pub(super) fn round(_format: FloatFormat, _single: Val<'_>) -> Val<'_> {
    unimplemented!()
}
/// f32 that holds a value of the format -> its bits in an i32.
pub(super) fn encode(_format: FloatFormat, _single: Val<'_>) -> Val<'_> {
    unimplemented!()
}
/// Zero-extended bits in an i32 -> f32.
pub(super) fn decode(_format: FloatFormat, _bits: Val<'_>) -> Val<'_> {
    unimplemented!()
}
/// f64 -> f32, rounded to odd.
pub(super) fn narrow_to_odd(_double: Val<'_>) -> Val<'_> {
    unimplemented!()
}
