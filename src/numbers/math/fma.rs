//! `math.fma`, which rounds once. Vulkan's `Fma` may round the product too.

use super::pair::Pair;
use crate::numbers::Num;
use crate::numbers::float_bits::rounded_to_odd;
use crate::spirv::{Op, Val};
use crate::types::FastMath;
use smallvec::smallvec;

pub fn fma<'b>(a: Num<'b>, b: Num<'b>, c: Num<'b>) -> Num<'b> {
    let may_round_twice = a.b().fast_math().intersects(FastMath::CONTRACT | FastMath::AFN);
    if may_round_twice || !a.b().target().is_shader() {
        return a.rounded(a.val.mul_add(b.val, c.val));
    }
    let (b, c) = (b.widened().val, c.widened().val);
    if a.width() < 32 {
        // An f32 holds the product of two narrower floats exactly.
        return a.mapped(|a| sum_to_odd(a * b, c));
    }
    a.mapped(|a| a.b.routine("fma", &[a, b, c], |x| smallvec![rescaled(x[0], x[1], x[2])])[0])
}

/// Moves the terms away from the ends of the range, where their exact parts would not fit.
fn rescaled<'b>(a: Val<'b>, b: Val<'b>, c: Val<'b>) -> Val<'b> {
    let (product, largest) = (a * b, a.largest_exponent());
    let size = product.abs().max(c.abs());
    let lift = 2_f64.powi(3 * a.digits());
    let is_tiny = size.less(2_f64.powi(2 * a.digits() - largest));
    let is_huge = size.greater(2_f64.powi(largest - 2));
    let by_size = |tiny: f64, huge: f64| a.literal(1.0).except(is_tiny, tiny).except(is_huge, huge);
    // Scaling the larger factor down and the smaller one up keeps both in range.
    let swaps = a.abs().less(b.abs()) ^ is_tiny;
    let (scaled, other, scale) = (swaps.select(b, a), swaps.select(a, b), by_size(lift, 0.25));
    let result = rounded_once(scaled * scale, other, c * scale);
    // Without a rounding to avoid, the plain form has the right infinity, NaN or sign of zero.
    let plain = (scaled * scale).mul_add(other, c * scale).except(c.is_infinite() & a.is_finite() & b.is_finite(), c);
    plain.except(result.is_finite() & result.differs(0.0), result) * by_size(lift.recip(), 4.0)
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
    rounded_to_odd(high, low.compare(Op::FOrdNotEqual, 0.0), high.less(0.0) ^ low.less(0.0))
}
