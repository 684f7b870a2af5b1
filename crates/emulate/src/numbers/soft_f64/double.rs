//! The bits of one f64, in two words.
//!
//! ```text
//!          high word                  low word
//!          sign  exponent  fraction   fraction
//! -1.5  =  1     0x3ff     0x80000    0x00000000
//! ```

use crate::numbers::limbs::arithmetic::union;
use spirvify_ir::{Scalar, Ty, Val};

/// What holds an f64: its low word, then its high word, as in memory.
pub const WORDS: Ty = Ty::Number(Scalar::I32, 2);

/// High words. The low word of each of these numbers is zero.
pub const ZERO: u32 = 0;
pub const HALF: u32 = 0x3fe0_0000;
pub const ONE: u32 = 0x3ff0_0000;
pub const INFINITY: u32 = 0x7ff0_0000;
pub const NAN: u32 = 0x7ff8_0000;
pub const SIGN: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Double<'b> {
    pub low: Val<'b>,
    pub high: Val<'b>,
}

impl<'b> Double<'b> {
    /// From a value of the type [`WORDS`].
    pub fn of(words: Val<'b>) -> Self {
        Self::from_limbs(&[words.lane(0), words.lane(1)])
    }

    pub fn from_limbs(limbs: &[Val<'b>]) -> Self {
        Self {
            low: limbs[0],
            high: limbs[1],
        }
    }

    /// As a value of the type [`WORDS`].
    pub fn words(self) -> Val<'b> {
        self.low.b.construct(WORDS, &self.limbs())
    }

    pub fn limbs(self) -> [Val<'b>; 2] {
        [self.low, self.high]
    }

    /// The number with this high word.
    pub fn literal(self, high: u32) -> Self {
        Self::from_limbs(&[self.low.literal(0), self.high.literal(high)])
    }

    /// `replacement` where the condition holds. A chain of these lists special cases, weakest first.
    pub fn except(self, condition: Val<'b>, replacement: Self) -> Self {
        Self {
            low: self.low.except(condition, replacement.low),
            high: self.high.except(condition, replacement.high),
        }
    }

    /// Also for -0.
    pub fn is_negative(self) -> Val<'b> {
        self.high.less(0)
    }

    pub fn abs(self) -> Self {
        let high = self.high & !SIGN;
        Self { high, ..self }
    }

    pub fn negated(self) -> Self {
        let high = self.high ^ SIGN;
        Self { high, ..self }
    }

    pub fn with_sign(self, is_negative: Val<'b>) -> Self {
        let high = self.abs().high | is_negative.select(self.high.literal(SIGN), 0);
        Self { high, ..self }
    }

    pub fn is_zero(self) -> Val<'b> {
        union(&self.abs().limbs()).equals(0)
    }

    pub fn is_finite(self) -> Val<'b> {
        self.abs().high.less(INFINITY)
    }

    pub fn is_infinite(self) -> Val<'b> {
        self.rank().equals(INFINITY)
    }

    pub fn is_nan(self) -> Val<'b> {
        self.rank().greater(INFINITY)
    }

    /// The high word without its sign, and made odd if the low word has a bit set.
    /// It compares with an even high word as the whole number does.
    pub fn rank(self) -> Val<'b> {
        self.abs().high | self.low.unsigned_min(1)
    }
}
