//! The `math` dialect.
//!
//! Functions are computed in f32 or f64; a narrower format is widened, and rounded once at the end.
//! OpenCL's instructions are accurate, so they are used wherever the dialect has them. Most of GLSL's
//! are accurate only on part of their domain and take no f64, so they are used under `afn` alone.

mod arc;
mod erf;
mod exp;
mod fma;
mod hyperbolic;
mod log;
mod pair;
mod polynomial;
mod power;
mod remainder;
mod rounding;
mod trig;

pub(super) use {
    arc::atan2,
    exp::{exp, expm1},
    hyperbolic::{cosh, sinh},
    log::{log, log1p},
    power::pow,
    trig::sin_cos,
};

use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{FastMath, Op, Scalar, Val};
use spirvify_target::MathSet;
use super::Num;
use super::float::Extreme::{Max, Min};
use super::table::Row;
use super::table::Rule::*;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    (&["math.absi"], Unary(|x| x.magnitude())),
    (&["math.ctpop"], Unary(|x| x.count_ones())),
    (&["math.ctlz"], Unary(|x| x.count_leading_zeros())),
    (&["math.cttz"], Unary(|x| x.count_trailing_zeros())),
    (&["math.ipowi"], Binary(power::of_integer)),
    (&["math.fpowi"], Binary(power::of_float)),

    (&["math.absf"], Unary(|x| x.with(x.val.abs()))),
    (&["math.copysign"], Binary(|x, sign| x.with(x.val.abs().signed_like(sign.val)))),
    (&["math.clampf"], Ternary(|x, low, high| x.extremum(Min, high).extremum(Max, low))),
    (&["math.isnan"], Unary(|x| x.val.is_nan().into())),
    (&["math.isinf"], Unary(|x| x.val.is_infinite().into())),
    (&["math.isfinite"], Unary(|x| x.val.is_finite().into())),
    (&["math.isnormal"], Unary(is_normal)),

    (&["math.floor"], Unary(|x| rounding::whole(x, rounding::floor))),
    (&["math.ceil"], Unary(|x| rounding::whole(x, rounding::ceil))),
    (&["math.roundeven"], Unary(|x| rounding::whole(x, rounding::half_to_even))),
    (&["math.round"], Unary(|x| rounding::whole(x, rounding::half_away))),
    (&["math.trunc"], Unary(|x| rounding::whole(x, rounding::towards_zero))),
    (&["math.fma"], Ternary(fma::fma)),
    (&["arith.remf"], Binary(|x, y| x.function_with("remf", y, remainder::remainder))),

    (&["math.sqrt"], Unary(|x| x.mapped(sqrt))),
    (&["math.rsqrt"], Unary(|x| x.mapped(|x| x.unary(Op::InverseSqrt)))),
    (&["math.cbrt"], Unary(|x| x.function("cbrt", power::cbrt))),
    (&["math.exp"], Unary(|x| x.function("exp", exp))),
    (&["math.exp2"], Unary(|x| x.function("exp2", exp::exp2))),
    (&["math.expm1"], Unary(|x| x.function("expm1", expm1))),
    (&["math.log"], Unary(|x| x.function("log", log))),
    (&["math.log2"], Unary(|x| x.function("log2", log::log2))),
    (&["math.log10"], Unary(|x| x.function("log10", log::log10))),
    (&["math.log1p"], Unary(|x| x.function("log1p", log1p))),
    (&["math.erf"], Unary(|x| x.function("erf", erf::erf))),
    (&["math.erfc"], Unary(|x| x.function("erfc", erf::erfc))),
    (&["math.sin"], Unary(|x| x.function("sin", |x| sin_cos(x)[0]))),
    (&["math.cos"], Unary(|x| x.function("cos", |x| sin_cos(x)[1]))),
    (&["math.tan"], Unary(|x| x.function("tan", trig::tan))),
    (&["math.asin"], Unary(|x| x.function("asin", arc::asin))),
    (&["math.acos"], Unary(|x| x.function("acos", arc::acos))),
    (&["math.atan"], Unary(|x| x.function("atan", arc::atan))),
    (&["math.sinh"], Unary(|x| x.function("sinh", sinh))),
    (&["math.cosh"], Unary(|x| x.function("cosh", cosh))),
    (&["math.tanh"], Unary(|x| x.function("tanh", hyperbolic::tanh))),
    (&["math.asinh"], Unary(|x| x.function("asinh", hyperbolic::asinh))),
    (&["math.acosh"], Unary(|x| x.function("acosh", hyperbolic::acosh))),
    (&["math.atanh"], Unary(|x| x.function("atanh", hyperbolic::atanh))),
    (&["math.sincos"], TwoResults(|x| x[0].computed(sin_cos))),
    (&["math.powf"], Binary(power::powf)),
    (&["math.atan2"], Binary(|y, x| y.function_with("atan2", x, atan2))),
];

impl<'b> Num<'b> {
    /// Results of this float's format, computed from its value as an f32 or an f64.
    fn computed<const N: usize>(self, compute: impl FnOnce(Val<'b>) -> [Val<'b>; N]) -> [Self; N] {
        uncontracted(self.val, || compute(self.widened().val)).map(|val| Self::from(val).convert_float(self.element))
    }

    fn mapped(self, compute: impl FnOnce(Val<'b>) -> Val<'b>) -> Self {
        self.computed(|x| [compute(x)])[0]
    }

    /// Like [`Self::mapped`], but a long sequence is built once for each module.
    fn function(self, name: &'static str, compute: fn(Val<'_>) -> Val<'_>) -> Self {
        self.mapped(|x| x.b.routine(name, &[x], |x| [compute(x[0])].into())[0])
    }

    fn function_with(self, name: &'static str, other: Self, compute: for<'r> fn(Val<'r>, Val<'r>) -> Val<'r>) -> Self {
        self.mapped(|x| x.b.routine(name, &[x, other.widened().val], |x| [compute(x[0], x[1])].into())[0])
    }
}

/// The functions count on each of their own steps being rounded as written.
pub(super) fn uncontracted<R>(x: Val<'_>, build: impl FnOnce() -> R) -> R {
    x.b.with_fast_math(x.b.fast_math() - FastMath::CONTRACT, build)
}

/// Whether GLSL's instructions may stand in for an accurate sequence.
fn may_approximate(x: Val<'_>) -> bool {
    has_glsl_functions(x) && x.b.fast_math().contains(FastMath::AFN)
}

fn has_glsl_functions(x: Val<'_>) -> bool {
    x.b.flavor().math == MathSet::Glsl && x.scalar() == Scalar::F32
}

/// Whether the target's own instructions are accurate everywhere.
fn has_opencl_functions(x: Val<'_>) -> bool {
    x.b.flavor().math == MathSet::OpenCl
}

/// Whether to use an instruction that both GLSL and OpenCL have.
fn is_native(x: Val<'_>) -> bool {
    has_opencl_functions(x) || may_approximate(x)
}

pub(super) fn sqrt(x: Val<'_>) -> Val<'_> {
    x.unary(Op::Sqrt)
}

fn is_normal(x: Num<'_>) -> Num<'_> {
    (x.val.abs().at_least(x.format().layout().smallest_normal()) & x.val.is_finite()).into()
}
