//! The modulus, and what is built on it: signs and square roots.
//!
//! ```text
//! |3 + 4i|   =>   4 sqrt(1 + (3 / 4)^2)
//! ```

use super::value::Complex;
use crate::numbers::division::quotient;
use crate::numbers::float_bits::FloatBits;
use crate::numbers::math::{atan2, sqrt};
use spirvify_ir::Val;

/// A modulus as `larger * sqrt(1 + ratio^2)`, which squares nothing that could overflow.
#[derive(Clone, Copy)]
pub struct Modulus<'b> {
    pub larger: Val<'b>,
    pub ratio: Val<'b>,
}

impl<'b> Modulus<'b> {
    fn stretch(self) -> Val<'b> {
        sqrt(self.ratio.mul_add(self.ratio, 1.0))
    }
}

impl<'b> Complex<'b> {
    pub fn modulus(self) -> Modulus<'b> {
        let Self { re, im } = self.map(Val::abs);
        let is_steep = im.greater(re);
        let (larger, smaller) = (is_steep.select(im, re), is_steep.select(re, im));
        // Two zeros or two infinities have no quotient.
        Modulus {
            larger,
            ratio: quotient(smaller, larger).except(re.equals(im), 1.0),
        }
    }

    pub fn abs(self) -> Val<'b> {
        let modulus = self.modulus();
        modulus.larger * modulus.stretch()
    }

    pub fn angle(self) -> Val<'b> {
        atan2(self.im, self.re)
    }

    pub fn sign(self) -> Self {
        let size = self.abs();
        self.map(|part| quotient(part, size))
            .except(self.is_real(0.0), self)
    }

    pub fn sqrt(self) -> Self {
        let (modulus, infinity) = (self.modulus(), self.re.literal(f64::INFINITY));
        // The larger part of the root is sqrt((|z| + |re|) / 2), in which nothing cancels.
        let major = sqrt(modulus.larger)
            * sqrt((modulus.stretch() + quotient(self.re.abs(), modulus.larger)) * 0.5);
        let major = major.except(self.re.is_infinite(), infinity);
        let minor = self.im.abs() / (major * 2.0);
        let root = Self {
            re: major,
            im: minor,
        }
        .except(
            self.re.less(0.0),
            Self {
                re: minor,
                im: major,
            },
        );
        let root = root.except(
            self.im.is_infinite(),
            Self {
                re: infinity,
                im: infinity,
            },
        );
        Self {
            im: root.im.signed_like(self.im),
            ..root
        }
        .except(self.is_real(0.0), self.literal(0.0, 0.0))
    }

    pub fn rsqrt(self) -> Self {
        let modulus = self.modulus();
        let stretch = modulus.stretch();
        let vanished = self
            .map(|part| part.literal(0.0).signed_like(part))
            .conjugate();
        let root = self
            .sqrt()
            .conjugate()
            .map(|part| quotient(part, modulus.larger) / stretch);
        root.except(self.has_infinity(), vanished)
            .except(self.is_real(0.0), self.literal(f64::INFINITY, f64::NAN))
    }
}
