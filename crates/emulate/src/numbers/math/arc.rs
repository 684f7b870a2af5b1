//! The inverse trigonometric functions, all through the arctangent of a ratio from 0 to 1.
//!
//! ```text
//! atan(x)   =>   x + x^3 p(x^2) up to 1, and pi / 2 - atan(1 / x) beyond
//! asin(x)   =>   the angle of the point (sqrt(1 - x^2), x)
//! ```

use super::native::{has_opencl_functions, is_native, sqrt};
use super::polynomial;
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{Op, Val};
use std::f64::consts::{FRAC_PI_2, PI};

/// The arctangent of `ratio`, or of its reciprocal where `is_steep`.
fn first_quadrant<'b>(ratio: Val<'b>, is_steep: Val<'b>) -> Val<'b> {
    let z = ratio * ratio;
    let angle = (ratio * z).mul_add(polynomial::ATAN.at(z), ratio);
    angle.except(is_steep, angle.literal(FRAC_PI_2) - angle)
}

/// The angle of a point whose coordinates are not negative, nor both zero, nor huge.
fn angle_of<'b>(y: Val<'b>, x: Val<'b>) -> Val<'b> {
    let is_steep = y.greater(x);
    first_quadrant(is_steep.select(x, y) / is_steep.select(y, x), is_steep)
}

fn mirrored_if<'b>(condition: Val<'b>, angle: Val<'b>) -> Val<'b> {
    angle.except(condition, angle.literal(PI) - angle)
}

pub fn atan(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        x.unary(Op::Atan)
    } else {
        angle_of(x.abs(), x.literal(1.0))
            .signed_like(x)
            .except(x.is_tiny(), x)
    }
}

pub fn atan2<'b>(y: Val<'b>, x: Val<'b>) -> Val<'b> {
    if has_opencl_functions(x) {
        return y.binary(Op::Atan2, x);
    }
    let (rise, run) = (y.abs(), x.abs());
    // Vulkan may divide by multiplying with a reciprocal, which vanishes for the largest divisors.
    let scale = (rise + run)
        .greater(2_f64.powi(x.largest_exponent() - 1))
        .select(x.literal(0.25), 1.0);
    // Two zeros or two infinities have no quotient.
    let on_diagonal = run.equals(0.0).select(run, FRAC_PI_2 / 2.0);
    let angle = angle_of(rise * scale, run * scale).except(rise.equals(run), on_diagonal);
    mirrored_if(x.sign_bit(), angle).signed_like(y)
}

pub fn asin(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        x.unary(Op::Asin)
    } else {
        angle_of(x.abs(), other_leg(x))
            .signed_like(x)
            .except(x.is_tiny(), x)
    }
}

pub fn acos(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        x.unary(Op::Acos)
    } else {
        mirrored_if(x.less(0.0), angle_of(other_leg(x), x.abs()))
    }
}

/// sqrt(1 - x^2), without cancellation near 1.
fn other_leg(x: Val<'_>) -> Val<'_> {
    sqrt((x.literal(1.0) - x) * (x + 1.0))
}
