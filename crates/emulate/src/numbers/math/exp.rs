//! Exponentials: e^x is 2^n e^r, where r = x - n ln 2 is small.
//!
//! ```text
//! exp(10)   =>   n = 14;  r = 10 - 14 ln 2 = 0.296;  2^14 (1 + r + r^2 p(r))
//! ```

use super::native::{has_glsl_functions, is_native, may_approximate};
use super::pair::Pair;
use super::polynomial;
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{Op, Val};
use std::f64::consts::{LN_2, LOG2_E};

/// ln 2 in two parts. The first is so short that its product with any exponent is exact.
pub fn ln_2_parts(x: Val<'_>) -> [f64; 2] {
    x.by_precision(
        [0.693145751953125, 1.428606765330187e-6],
        [0.6931471805601177, -1.7239444525614835e-13],
    )
}

/// 2^exponent (1 + linear + rest).
#[derive(Clone, Copy)]
pub struct Exponential<'b> {
    exponent: Val<'b>,
    linear: Val<'b>,
    rest: Val<'b>,
}

impl<'b> Exponential<'b> {
    pub fn of(x: Val<'b>) -> Self {
        Self::of_sum(x, None)
    }

    /// For an argument with more digits than a float has.
    pub fn of_pair(x: Pair<'b>) -> Self {
        Self::of_sum(
            x.high,
            Some(x.low.except(!x.high.abs().less(limit(x.high)), 0.0)),
        )
    }

    fn of_sum(x: Val<'b>, tail: Option<Val<'b>>) -> Self {
        let (x, [ln_2_high, ln_2_low]) = (clamped(x, limit(x)), ln_2_parts(x));
        let n = (x * LOG2_E).unary(Op::RoundEven);
        // The high part of n ln 2 cancels exactly, so the low part is kept apart until the polynomial.
        let low = tail.map_or_else(|| n * -ln_2_low, |tail| n.mul_add(-ln_2_low, tail));
        Self::from_reduced(n, n.mul_add(-ln_2_high, x), low)
    }

    fn from_reduced(n: Val<'b>, high: Val<'b>, low: Val<'b>) -> Self {
        let r = high + low;
        Self {
            exponent: to_exponent(n),
            linear: high,
            rest: (r * r).mul_add(polynomial::EXP.at(r), low),
        }
    }

    pub fn halved(self) -> Self {
        Self {
            exponent: self.exponent - 1,
            ..self
        }
    }

    fn significand(self) -> Val<'b> {
        self.linear + self.rest + 1.0
    }

    pub fn value(self) -> Val<'b> {
        self.significand().scaled_gradually(self.exponent)
    }

    /// The value, where it cannot be subnormal.
    pub fn large_value(self) -> Val<'b> {
        self.significand().scaled(self.exponent)
    }

    /// The value times a positive factor of ordinary size.
    pub fn times(self, factor: Val<'b>) -> Val<'b> {
        (self.significand() * factor).scaled_gradually(self.exponent)
    }

    /// Rounds only once, so that a result which a float can hold comes out exactly.
    pub fn precise_value(self) -> Val<'b> {
        Pair::ordered_sum(self.linear.literal(1.0), self.linear)
            .plus_small(self.rest)
            .rounded()
            .scaled_gradually(self.exponent)
    }

    /// The value less one, for an argument above -100 or so.
    pub fn minus_one(self) -> Val<'b> {
        let scaled_one = self
            .linear
            .power_of_two(-self.exponent.min(2 * self.linear.digits()));
        (self.linear.literal(1.0) - scaled_one + self.linear + self.rest).scaled(self.exponent)
    }
}

/// Beyond this every exponential has overflowed or vanished.
fn limit(x: Val<'_>) -> f64 {
    x.by_precision(120.0, 800.0)
}

fn clamped(x: Val<'_>, limit: f64) -> Val<'_> {
    x.capped(limit).except(x.less(-limit), -limit)
}

/// A whole float of limited size as an i32. Converting a NaN would be undefined, so that gives 0.
fn to_exponent(n: Val<'_>) -> Val<'_> {
    n.except(n.is_nan(), 0.0).to_i32()
}

/// 2^n times the significand, both of which `reduce` gives. Below `normal_limit` the result is a normal number.
/// The significand comes from GLSL's `Exp` or `Exp2`, whose error grows with the argument, so that must be small.
fn by_instruction<'b>(
    x: Val<'b>,
    normal_limit: f64,
    reduce: impl Fn(Val<'b>) -> (Val<'b>, Val<'b>),
) -> Val<'b> {
    // Beside 2^23, a whole number stands in the lowest bits of the sum, from where it is shifted into an exponent.
    let (n, significand) = reduce(x);
    let biased = n + (2_f64.powi(23) + f64::from(x.largest_exponent()));
    let ordinary = significand * x.with_high_word(biased.high_word() << x.exponent_shift());

    // Overflow, subnormals and NaN, which the instructions need not keep, cost only where a lane has them.
    let is_extreme = !x.abs().less(normal_limit);
    let extreme = || {
        let (n, significand) = reduce(clamped(x, 1.25 * normal_limit));
        let result = significand.scaled_gradually(to_exponent(n));
        is_extreme.select(result.except(x.is_nan(), x), ordinary)
    };
    x.b.choose_or(is_extreme.any(), extreme, ordinary)
}

pub fn exp(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Exp);
    }
    if !has_glsl_functions(x) {
        return Exponential::of(x).value();
    }
    let [ln_2_high, ln_2_low] = ln_2_parts(x);
    by_instruction(x, 87.0, |x| {
        let n = (x * LOG2_E).unary(Op::RoundEven);
        let rest = n.mul_add(-ln_2_low, n.mul_add(-ln_2_high, x));
        (n, rest.unary(Op::Exp))
    })
}

/// e^x times each factor, for factors that are neither zero nor infinite. A product can be finite where e^x overflows.
pub fn exp_times<'b>(x: Val<'b>, factors: [Val<'b>; 2]) -> [Val<'b>; 2] {
    if is_native(x) {
        let root = exp(x * 0.5);
        return factors.map(|factor| root * factor * root);
    }
    let root = Exponential::of(x * 0.5);
    let root_significand = root.significand();
    let bound = 2 * x.largest_exponent() - 2;
    factors.map(|factor| {
        let (significand, exponent) = factor.decomposed(1.0);
        (root_significand * significand * root_significand)
            .scaled_gradually((root.exponent * 2 + exponent).max(-bound).min(bound))
            .signed_like(factor)
            .except(factor.is_nan(), factor)
    })
}

pub fn exp2(x: Val<'_>) -> Val<'_> {
    if may_approximate(x) {
        return x.unary(Op::Exp2);
    }
    if has_glsl_functions(x) {
        return by_instruction(x, 125.0, |x| {
            let n = x.unary(Op::RoundEven);
            (n, (x - n).unary(Op::Exp2))
        });
    }
    let x = clamped(x, limit(x) / LN_2);
    let n = x.unary(Op::RoundEven);
    Exponential::from_reduced(n, (x - n) * LN_2, x.literal(0.0)).value()
}

pub fn expm1(x: Val<'_>) -> Val<'_> {
    let vanished = -f64::from(x.digits());
    Exponential::of(x)
        .minus_one()
        .except(x.less(vanished), -1.0)
        .except(x.is_tiny(), x)
}
