use crate::spirv::{Op, Scalar, Val};
pub(super) fn binary<'b>(_op: Op, _left: Val<'b>, _right: Val<'b>) -> Val<'b> {
    unimplemented!()
}
pub(super) fn compare<'b>(_op: Op, _left: Val<'b>, _right: Val<'b>) -> Val<'b> {
    unimplemented!()
}
pub(super) fn to_float(_limbs: Val<'_>, _signed: bool, _to: Scalar) -> Val<'_> {
    unimplemented!()
}
pub(super) fn from_float(_float: Val<'_>, _signed: bool, _count: usize) -> Val<'_> {
    unimplemented!()
}
