//! Numbers with twice the digits of a float, as the unevaluated sum of two.
//!
//! ```text
//! Pair::sum(1.0, 2^-30) in f32   =>   high = 1.0;  low = 2^-30
//! ```

use super::native::has_fused_fma;
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::Val;

#[derive(Clone, Copy)]
pub struct Pair<'b> {
    pub high: Val<'b>,
    pub low: Val<'b>,
}

impl<'b> Pair<'b> {
    /// A constant in `model`'s type, from the nearest f64 and what that leaves.
    pub fn constant(model: Val<'b>, [high, low]: [f64; 2]) -> Self {
        let rounded = model.by_precision(f64::from(high as f32), high);
        Self {
            high: model.literal(rounded),
            low: model.literal(high - rounded + low),
        }
    }

    /// The rounded sum and its rounding error.
    pub fn sum(a: Val<'b>, b: Val<'b>) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self {
            high,
            low: (a - (high - from_b)) + (b - from_b),
        }
    }

    /// Like [`Self::sum`], where `large` is zero or no smaller than `small`.
    pub fn ordered_sum(large: Val<'b>, small: Val<'b>) -> Self {
        let high = large + small;
        Self {
            high,
            low: small - (high - large),
        }
    }

    /// The rounded product and its rounding error.
    pub fn product(a: Val<'b>, b: Val<'b>) -> Self {
        let high = a * b;
        if has_fused_fma(a) {
            return Self {
                high,
                low: a.mul_add(b, -high),
            };
        }
        // Vulkan's `Fma` may round the product, so this multiplies halves, whose products are exact.
        let (a_high, a_low) = a.halves();
        let (b_high, b_low) = if a == b { (a_high, a_low) } else { b.halves() };
        let terms = [
            (a_high, b_high),
            (a_high, b_low),
            (a_low, b_high),
            (a_low, b_low),
        ];
        Self {
            high,
            low: terms
                .into_iter()
                .fold(-high, |error, (a, b)| a.mul_add(b, error)),
        }
    }

    pub fn times(self, other: Self) -> Self {
        let product = Self::product(self.high, other.high);
        product.plus_small(self.high.mul_add(other.low, self.low * other.high))
    }

    /// Adds a term whose own rounding error does not matter.
    pub fn plus_small(self, term: Val<'b>) -> Self {
        Self {
            low: self.low + term,
            ..self
        }
    }

    pub fn rounded(self) -> Val<'b> {
        self.high + self.low
    }
}
