//! Converting between `f64` and the bits of any of MLIR's float types.

use super::{Attribute, Type};
use mlir_sys::*;

/// A float type of at most 64 bits.
#[derive(Clone, Copy)]
pub struct FloatFormat<'c>(Type<'c>);

impl<'c> FloatFormat<'c> {
    pub fn of(ty: Type<'c>) -> Option<Self> {
        // SAFETY: the type is live.
        unsafe { mlirTypeIsAFloat(ty.raw()) }.then_some(Self(ty)).filter(|format| format.width() <= 64)
    }

    pub fn width(self) -> u32 {
        // SAFETY: this is a float type.
        unsafe { mlirFloatTypeGetWidth(self.0.raw()) }
    }

    /// Rounds to the nearest value of the type.
    pub fn encode(self, value: f64) -> u64 {
        match self.width() {
            64 => value.to_bits(),
            32 => (value as f32).to_bits().into(),
            _ => self.encode_in_mlir(value),
        }
    }

    /// Slow, and the context keeps each value.
    fn encode_in_mlir(self, value: f64) -> u64 {
        let (ty, mut words) = (self.0.raw(), Vec::new());
        // SAFETY: this is a float type; the context owns the result.
        unsafe { Attribute::from_raw(mlirFloatAttrDoubleGet(mlirTypeGetContext(ty), ty, value)) }
            .read_words(&mut words);
        words[0]
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self.width() {
            64 => f64::from_bits(bits),
            32 => f32::from_bits(bits as u32).into(),
            // SAFETY: a constant of a float type is a float attribute.
            _ => unsafe { mlirFloatAttrGetValueDouble(Attribute::from_words(self.0, &[bits]).raw()) },
        }
    }
}
