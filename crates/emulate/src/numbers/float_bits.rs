//! Taking an f32 or an f64 apart and putting one together, with code that serves both.
//!
//! ```text
//! 12.0.decomposed(1.0)   =>   (1.5, 3)
//! 1.5.scaled(3)          =>   1.5 * 2^1 * 2^2
//! ```

use super::driver::keeps_subnormals;
use super::words::{join_words, split_words};
use spirvify_ir::{Op, Scalar, Ty, Val};

const SIGN: u32 = 1 << 31;

pub(super) trait FloatBits<'b>: Copy {
    /// The one of two choices that is for this value's type.
    fn by_precision<T>(self, single: T, double: T) -> T;
    /// The bits of the significand, counting the implicit one.
    fn digits(self) -> i32;
    /// Also the exponent's bias.
    fn largest_exponent(self) -> i32;
    /// Where the exponent starts in the high word.
    fn exponent_shift(self) -> i32;
    /// The word that has the sign and the exponent.
    fn high_word(self) -> Self;
    fn with_high_word(self, high: Self) -> Self;
    /// Whether the sign bit is set, as it is for -0.
    fn sign_bit(self) -> Self;
    /// This value, whose sign bit is clear, with the sign of `model`.
    fn signed_like(self, model: Self) -> Self;
    /// This value with the sign bit of `model`, which has the same type, by integer instructions alone.
    fn with_sign_of(self, model: Self) -> Self;
    /// The absolute value, by integer instructions alone. `FAbs` may flush a subnormal.
    fn magnitude(self) -> Self;
    /// Whether this is +0 or -0. A float comparison may also take a subnormal for one.
    fn is_zero(self) -> Self;
    /// Whether this is subnormal or zero.
    fn is_tiny(self) -> Self;
    /// The size of a tiny number divided by the smallest normal one, exactly.
    fn lifted(self) -> Self;
    /// No more than `limit`, unless it is a NaN.
    fn capped(self, limit: f64) -> Self;
    /// A whole float as an i32.
    fn to_i32(self) -> Self;
    /// 2 to the power `exponent` in this value's type, which must have it as a normal number.
    fn power_of_two(self, exponent: Self) -> Self;
    /// Multiplies by 2 to a power of up to twice the largest exponent, which can overflow or underflow.
    fn scaled(self, exponent: Self) -> Self;
    /// Like [`Self::scaled`], for a number without a sign, but no driver can flush a subnormal result.
    fn scaled_gradually(self, exponent: Self) -> Self;
    /// A number's size as a significand from `lowest` up to twice that, and an i32 exponent.
    fn decomposed(self, lowest: f64) -> (Self, Self);
    /// Two numbers that add up to this one, each with half the digits, so that their products are exact.
    fn halves(self) -> (Self, Self);
    fn truncated_to_half(self) -> Self;
}

impl<'b> FloatBits<'b> for Val<'b> {
    fn by_precision<T>(self, single: T, double: T) -> T {
        if self.scalar() == Scalar::F64 {
            double
        } else {
            single
        }
    }

    fn digits(self) -> i32 {
        self.by_precision(24, 53)
    }

    fn largest_exponent(self) -> i32 {
        self.by_precision(127, 1023)
    }

    fn exponent_shift(self) -> i32 {
        self.by_precision(23, 20)
    }

    fn high_word(self) -> Self {
        match self.scalar() {
            Scalar::F64 => split_words(self)[1],
            Scalar::F16 => self.convert(Op::FConvert, Scalar::F32).high_word(),
            _ => self.bitcast(Scalar::I32),
        }
    }

    fn with_high_word(self, high: Self) -> Self {
        match self.scalar() {
            Scalar::F64 => join_words(split_words(self)[0], high, Scalar::F64),
            _ => high.bitcast(Scalar::F32),
        }
    }

    fn sign_bit(self) -> Self {
        self.high_word().less(0)
    }

    fn signed_like(self, model: Self) -> Self {
        if self.scalar() == Scalar::F32 && model.scalar() == Scalar::F32 {
            return self.with_high_word(self.high_word() | (model.high_word() & SIGN));
        }
        if self.scalar() == Scalar::F64 && model.scalar() == Scalar::F64 {
            return merge_sign_words(self, model, |own, model, sign| own | (model & sign));
        }
        self.negated_if(model.sign_bit())
    }

    fn with_sign_of(self, model: Self) -> Self {
        merge_sign_words(self, model, |own, model, sign| {
            (own & !sign) | (model & sign)
        })
    }

    fn magnitude(self) -> Self {
        self.with_sign_of(self.literal(0.0))
    }

    fn is_zero(self) -> Self {
        let size = self.high_word() & !SIGN;
        match self.scalar() {
            Scalar::F64 => (size | split_words(self)[0]).equals(0),
            _ => size.equals(0),
        }
    }

    fn is_tiny(self) -> Self {
        (self.high_word() & !SIGN).less(1 << self.exponent_shift())
    }

    fn lifted(self) -> Self {
        // With the exponent of 1.0, the same fraction stands for one plus the result.
        let one = self.largest_exponent() << self.exponent_shift();
        self.with_high_word((self.high_word() & !SIGN) | one) - 1.0
    }

    fn capped(self, limit: f64) -> Self {
        self.except(self.greater(limit), limit)
    }

    fn to_i32(self) -> Self {
        self.convert(Op::ConvertFToS, Scalar::I32)
    }

    fn power_of_two(self, exponent: Self) -> Self {
        self.literal(0.0)
            .with_high_word((exponent + self.largest_exponent()) << self.exponent_shift())
    }

    fn scaled(self, exponent: Self) -> Self {
        let half = exponent.shift_right_signed(1);
        self * self.power_of_two(half) * self.power_of_two(exponent - half)
    }

    fn scaled_gradually(self, exponent: Self) -> Self {
        if keeps_subnormals(self.b) {
            return self.scaled(exponent);
        }
        // The inverse of `lifted`: in units of the smallest normal number, a subnormal is the fraction of one plus it.
        let bias = self.largest_exponent();
        let lifted = self * self.power_of_two((exponent + (bias - 1)).max(1 - bias).min(bias));
        let sum = lifted + 1.0;
        let subnormal = sum.with_high_word(sum.high_word() - (bias << self.exponent_shift()));
        self.scaled(exponent).except(lifted.less(1.0), subnormal)
    }

    fn decomposed(self, lowest: f64) -> (Self, Self) {
        // A subnormal number is scaled up first, so that its exponent bits tell its size.
        let is_subnormal = self.is_tiny();
        let normal = self.except(is_subnormal, self.lifted());
        let high = normal.high_word() & !SIGN;
        // Subtracting the bits of `lowest` borrows from the exponent just when the significand is below that of `lowest`.
        let exponent =
            (high - self.literal(lowest).high_word()).shift_right_signed(self.exponent_shift());
        let significand = normal.with_high_word(high - (exponent << self.exponent_shift()));
        (
            significand,
            exponent.except(is_subnormal, exponent - (self.largest_exponent() - 1)),
        )
    }

    fn halves(self) -> (Self, Self) {
        // Adding what a truncation drops makes a second truncation round to nearest.
        let high = (self + (self - self.truncated_to_half())).truncated_to_half();
        (high, self - high)
    }

    fn truncated_to_half(self) -> Self {
        if self.scalar() == Scalar::F64 {
            let [low, high] = split_words(self);
            return join_words(low & (u32::MAX << 27), high, Scalar::F64);
        }
        self.with_high_word(self.high_word() & (u32::MAX << 12))
    }
}

/// Replaces the integer that has `float`'s sign bit. `merge` is given that integer, the same one of `model`,
/// and the sign's mask.
fn merge_sign_words<'b>(
    float: Val<'b>,
    model: Val<'b>,
    merge: fn(Val<'b>, Val<'b>, u64) -> Val<'b>,
) -> Val<'b> {
    let (b, scalar) = (float.b, float.scalar());
    let sign = 1 << (scalar.width() - 1);
    if let Some(integer) =
        Scalar::integer(scalar.width()).filter(|&integer| b.target().has_scalar(integer))
    {
        return merge(float.bitcast(integer), model.bitcast(integer), sign).bitcast(scalar);
    }
    if scalar == Scalar::F64 {
        let [low, high] = split_words(float);
        return join_words(low, merge(high, model.high_word(), SIGN.into()), scalar);
    }
    // Without i16, an f16 is seen as the low half of a word.
    let mut lanes = Vec::new();
    for lane in 0..float.lanes() {
        let [own, model] =
            [float, model].map(|value| value.lane(lane).splat(2).reinterpret(Ty::I32));
        lanes.push((
            merge(own, model, sign).reinterpret(Ty::number(scalar, 2)),
            0,
        ));
    }
    b.assemble(&lanes)
}
