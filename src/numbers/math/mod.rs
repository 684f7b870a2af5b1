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

use super::float::Extreme::{Max, Min};
use super::table::{Row, Rule::*};
use super::{Num, small_float};
use crate::spirv::{Op, Scalar, Val};
use crate::types::FastMath;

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

    (&["math.floor"], Unary(|x| x.mapped(|x| x.unary(Op::Floor)))),
    (&["math.ceil"], Unary(|x| x.mapped(|x| x.unary(Op::Ceil)))),
    (&["math.roundeven"], Unary(|x| x.mapped(|x| x.unary(Op::RoundEven)))),
    (&["math.round"], Unary(|x| x.mapped(rounding::half_away))),
    (&["math.trunc"], Unary(|x| x.mapped(rounding::towards_zero))),
    (&["math.fma"], Ternary(fma::fma)),
    (&["arith.remf"], Binary(|x, y| x.mapped(|x| remainder::remainder(x, y.widened().val)))),

    (&["math.sqrt"], Unary(|x| x.mapped(sqrt))),
    (&["math.rsqrt"], Unary(|x| x.mapped(|x| x.unary(Op::InverseSqrt)))),
    (&["math.cbrt"], Unary(|x| x.mapped(power::cbrt))),
    (&["math.powf"], Binary(|x, y| x.mapped(|x| power::pow(x, y.widened().val)))),
    (&["math.exp"], Unary(|x| x.mapped(exp))),
    (&["math.exp2"], Unary(|x| x.mapped(exp::exp2))),
    (&["math.expm1"], Unary(|x| x.mapped(expm1))),
    (&["math.log"], Unary(|x| x.mapped(log))),
    (&["math.log2"], Unary(|x| x.mapped(log::log2))),
    (&["math.log10"], Unary(|x| x.mapped(log::log10))),
    (&["math.log1p"], Unary(|x| x.mapped(log1p))),
    (&["math.erf"], Unary(|x| x.mapped(erf::erf))),
    (&["math.erfc"], Unary(|x| x.mapped(erf::erfc))),

    (&["math.sin"], Unary(|x| x.mapped(|x| sin_cos(x)[0]))),
    (&["math.cos"], Unary(|x| x.mapped(|x| sin_cos(x)[1]))),
    (&["math.sincos"], TwoResults(|x| x[0].computed(sin_cos))),
    (&["math.tan"], Unary(|x| x.mapped(trig::tan))),
    (&["math.asin"], Unary(|x| x.mapped(arc::asin))),
    (&["math.acos"], Unary(|x| x.mapped(arc::acos))),
    (&["math.atan"], Unary(|x| x.mapped(arc::atan))),
    (&["math.atan2"], Binary(|y, x| y.mapped(|y| atan2(y, x.widened().val)))),
    (&["math.sinh"], Unary(|x| x.mapped(sinh))),
    (&["math.cosh"], Unary(|x| x.mapped(cosh))),
    (&["math.tanh"], Unary(|x| x.mapped(hyperbolic::tanh))),
    (&["math.asinh"], Unary(|x| x.mapped(hyperbolic::asinh))),
    (&["math.acosh"], Unary(|x| x.mapped(hyperbolic::acosh))),
    (&["math.atanh"], Unary(|x| x.mapped(hyperbolic::atanh))),
];

impl<'b> Num<'b> {
    /// Results of this float's format, computed from its value as an f32 or an f64.
    fn computed<const N: usize>(self, compute: impl FnOnce(Val<'b>) -> [Val<'b>; N]) -> [Self; N] {
        uncontracted(self.val, || compute(self.widened().val)).map(|val| Self::from(val).convert_float(self.element))
    }

    fn mapped(self, compute: impl FnOnce(Val<'b>) -> Val<'b>) -> Self {
        self.computed(|x| [compute(x)])[0]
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
    x.b.target().is_shader() && x.scalar() == Scalar::F32
}

/// Whether to use an instruction that both GLSL and OpenCL have.
fn is_native(x: Val<'_>) -> bool {
    !x.b.target().is_shader() || may_approximate(x)
}

pub(super) fn sqrt(x: Val<'_>) -> Val<'_> {
    x.unary(Op::Sqrt)
}

fn is_normal(x: Num<'_>) -> Num<'_> {
    (x.val.abs().at_least(small_float::smallest_normal(x.format())) & x.val.is_finite()).into()
}
