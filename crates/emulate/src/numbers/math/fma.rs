//! `math.fma`, which rounds once. Vulkan's `Fma` may round the product too.
//!
//! ```text
//! fma(a, b, c)   =>   (p, p_error) = a * b, exactly
//!                     (s, s_error) = p + c, exactly
//!                     s + round_to_odd(s_error + p_error)
//! ```

use super::native::has_fused_fma;
use super::pair::Pair;
use crate::numbers::cast::rounded_to_odd;
use crate::numbers::float_bits::FloatBits;
use crate::numbers::num::Num;
use spirvify_ir::{FastMath, Op, Val};
use spirvify_types::FloatFormat;

pub fn fma<'b>(a: Num<'b>, b: Num<'b>, c: Num<'b>) -> Num<'b> {
    let may_round_twice = a
        .b()
        .fast_math()
        .intersects(FastMath::CONTRACT | FastMath::AFN);
    if may_round_twice || has_fused_fma(a.val) {
        return a.rounded(a.val.mul_add(b.val, c.val));
    }
    let (b, c) = (b.widened().val, c.widened().val);
    if a.width() < 32 && a.format() != FloatFormat::BF16 {
        // An f32 holds the product exactly.
        return a.mapped(|a| sum_to_odd(a * b, c));
    }
    a.mapped(|a| {
        a.b.routine("fma", &[a, b, c], |x| [fused(x[0], x[1], x[2])].into())[0]
    })
}

fn fused<'b>(a: Val<'b>, b: Val<'b>, c: Val<'b>) -> Val<'b> {
    // With a factor that is zero, infinite or a NaN the product is exact, and the device's `Fma` is right.
    let is_ordinary = |x: Val<'b>| x.is_finite() & x.differs(0.0);
    let with_ordinary_factors = of_ordinary(a, b, c)
        .except(!c.is_finite(), c)
        .except(c.equals(0.0), a * b);
    (is_ordinary(a) & is_ordinary(b)).select(with_ordinary_factors, a.mul_add(b, c))
}

/// Works on the significands, so that no partial product overflows or is flushed to zero.
fn of_ordinary<'b>(a: Val<'b>, b: Val<'b>, c: Val<'b>) -> Val<'b> {
    let [
        (left, a_exponent),
        (right, b_exponent),
        (addend, c_exponent),
    ] = [a, b, c].map(|x| {
        let (significand, exponent) = x.abs().decomposed(1.0);
        (significand.signed_like(x), exponent)
    });
    let exponent = a_exponent + b_exponent;
    // Below this range only the addend's sign matters, and above it the product does not.
    let (offset, lowest, highest) = (c_exponent - exponent, -2 * a.digits() - 3, a.digits() + 3);
    let sum = rounded_once(
        left,
        right,
        addend * a.power_of_two(offset.max(lowest).min(highest)),
    );
    sum.scaled(exponent.max(2 - 2 * a.largest_exponent()))
        .except(offset.greater(highest), c)
}

/// The exact result is a sum of three floats. Rounding the two small ones to odd keeps all that the last
/// rounding needs (Boldo and Melquiond's method).
fn rounded_once<'b>(a: Val<'b>, b: Val<'b>, c: Val<'b>) -> Val<'b> {
    let product = Pair::product(a, b);
    let sum = Pair::sum(product.high, c);
    sum.high + sum_to_odd(sum.low, product.low)
}

fn sum_to_odd<'b>(a: Val<'b>, b: Val<'b>) -> Val<'b> {
    let Pair { high, low } = Pair::sum(a, b);
    rounded_to_odd(
        high,
        low.compare(Op::FOrdNotEqual, 0.0),
        high.less(0.0) ^ low.less(0.0),
    )
}
