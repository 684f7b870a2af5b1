//! Logarithms: x is 2^e (1 + f) with 1 + f near 1, and ln(1 + f) is 2 atanh(s) for s = f / (2 + f).
//!
//! ```text
//! log(10)   =>   e = 3;  f = 0.25;  s = 1 / 9;  3 ln 2 + f + s (s^2 p(s^2) - f)
//! ```

use super::exp::ln_2_parts;
use super::native::{is_native, may_approximate};
use super::pair::Pair;
use super::polynomial;
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{FastMath, Op, Val};
use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_2, LOG10_E};

/// `e` as a float, and `f`.
fn reduced(x: Val<'_>) -> (Val<'_>, Val<'_>) {
    let (significand, exponent) = x.decomposed(FRAC_1_SQRT_2);
    (
        exponent.convert(Op::ConvertSToF, x.scalar()),
        significand - 1.0,
    )
}

/// ln(1 + f) - f. As 2 s is f - s f, the division's error touches only this small part.
fn curvature(f: Val<'_>) -> Val<'_> {
    let s = f / (f + 2.0);
    let z = s * s;
    s * z.mul_add(polynomial::LOG.at(z), -f)
}

/// Where `x` is not positive and finite, replaces `logarithm` with what it should be.
fn with_special_cases<'b>(logarithm: Val<'b>, x: Val<'b>) -> Val<'b> {
    if x.b.fast_math().contains(FastMath::NNAN | FastMath::NINF) {
        return logarithm;
    }
    x.less(f64::INFINITY)
        .select(logarithm, x)
        .except(x.sign_bit(), f64::NAN)
        .except(x.is_zero(), f64::NEG_INFINITY)
}

/// ln(x) + `correction`.
fn corrected<'b>(x: Val<'b>, correction: Option<Val<'b>>) -> Val<'b> {
    let ((e, f), [ln_2_high, ln_2_low]) = (reduced(x), ln_2_parts(x));
    let small = correction
        .into_iter()
        .fold(e.mul_add(ln_2_low, curvature(f)), |sum, term| sum + term);
    with_special_cases(e.mul_add(ln_2_high, f + small), x)
}

pub fn log(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        x.unary(Op::Log)
    } else {
        corrected(x, None)
    }
}

/// The correction is the first-order effect of what `1 + x` lost in rounding.
pub fn log1p(x: Val<'_>) -> Val<'_> {
    let sum = x + 1.0;
    corrected(sum, Some((x - (sum - 1.0)) / sum)).except(x.is_tiny(), x)
}

pub fn log2(x: Val<'_>) -> Val<'_> {
    if may_approximate(x) {
        return x.unary(Op::Log2);
    }
    let (e, f) = reduced(x);
    with_special_cases((f + curvature(f)).mul_add(LOG2_E, e), x)
}

/// With extra digits, so that powers of ten give whole numbers.
pub fn log10(x: Val<'_>) -> Val<'_> {
    if may_approximate(x) {
        return x.unary(Op::Log2) * LOG10_2;
    }
    with_special_cases(
        precise_log(x)
            .times(Pair::constant(x, [LOG10_E, 1.098319650216765e-17]))
            .rounded(),
        x,
    )
}

/// ln(x) for a positive, finite `x`, with enough extra digits to be multiplied by any exponent.
pub fn precise_log(x: Val<'_>) -> Pair<'_> {
    let ((e, f), [ln_2_high, ln_2_low]) = (reduced(x), ln_2_parts(x));
    let s = precise_ratio(f);
    let cubic = from_cubic_term_on(s);
    // The terms are added from the smallest up, and each sum keeps its rounding error.
    let series =
        Pair::ordered_sum(s.high * 2.0, cubic.high).plus_small(s.low.mul_add(2.0, cubic.low));
    let total =
        Pair::ordered_sum(e * ln_2_high, series.high).plus_small(e.mul_add(ln_2_low, series.low));
    Pair::ordered_sum(total.high, total.low)
}

/// f / (2 + f).
fn precise_ratio(f: Val<'_>) -> Pair<'_> {
    let divisor = Pair::ordered_sum(f.literal(2.0), f);
    let high = f / divisor.high;
    let product = Pair::product(high, divisor.high);
    Pair {
        high,
        low: (f - product.high - high.mul_add(divisor.low, product.low)) / divisor.high,
    }
}

/// 2 atanh(s) - 2 s.
fn from_cubic_term_on(s: Pair<'_>) -> Pair<'_> {
    let square = s.times(s);
    let two_thirds = Pair::constant(s.high, [2.0 / 3.0, 3.700743415417188e-17]);
    let factor = Pair::ordered_sum(
        two_thirds.high,
        square.high * polynomial::LOG_TAIL.at(square.high),
    );
    square.times(s).times(factor.plus_small(two_thirds.low))
}
