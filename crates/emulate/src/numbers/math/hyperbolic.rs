//! Hyperbolic functions and their inverses, through `expm1` and `log1p` so that small results keep their digits.
//!
//! ```text
//! tanh(x)    =>   t = expm1(2 x);  t / (t + 2)
//! asinh(x)   =>   log1p(x + x^2 / (sqrt(x^2 + 1) + 1))
//! ```

use super::exp::Exponential;
use super::log::log1p;
use super::native::{has_opencl_functions, is_native, sqrt};
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{Op, Val};
use std::f64::consts::LN_2;

/// Beyond this, e^-x is lost beside e^x.
fn one_sided(x: Val<'_>) -> f64 {
    x.by_precision(10.0, 20.0)
}

pub fn sinh(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Sinh);
    }
    let size = x.abs();
    let growth = Exponential::of(size);
    let t = growth.minus_one();
    ((t + t / (t + 1.0)) * 0.5)
        .except(size.greater(one_sided(x)), growth.halved().large_value())
        .signed_like(x)
        .except(x.is_tiny(), x)
}

pub fn cosh(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Cosh);
    }
    let half = Exponential::of(x.abs()).halved().large_value();
    half + x.literal(0.25) / half
}

pub fn tanh(x: Val<'_>) -> Val<'_> {
    if has_opencl_functions(x) {
        return x.unary(Op::Tanh);
    }
    // GLSL's is a quotient of exponentials, which is a NaN once they overflow.
    let size = x.abs().capped(one_sided(x));
    if is_native(x) {
        return size.unary(Op::Tanh).signed_like(x);
    }
    let t = Exponential::of(size * 2.0).minus_one();
    (t / (t + 2.0)).signed_like(x).except(x.is_tiny(), x)
}

/// ln(1 + `excess`), or ln(2 x) where `x` is so large that the two agree and `excess` may overflow.
fn area<'b>(x: Val<'b>, excess: Val<'b>) -> Val<'b> {
    let is_large = x.greater(2_f64.powi(x.digits()));
    log1p(is_large.select(x, excess)) + is_large.select(x.literal(LN_2), 0.0)
}

pub fn asinh(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Asinh);
    }
    let (size, square) = (x.abs(), x * x);
    area(size, size + square / (sqrt(square + 1.0) + 1.0))
        .signed_like(x)
        .except(x.is_tiny(), x)
}

pub fn acosh(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Acosh);
    }
    let t = x - 1.0;
    area(x, t + sqrt(t * (x + 1.0))).except(x.less(1.0), f64::NAN)
}

pub fn atanh(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Atanh);
    }
    let size = x.abs();
    (log1p(size / (x.literal(1.0) - size) * 2.0) * 0.5)
        .signed_like(x)
        .except(x.is_tiny(), x)
}
