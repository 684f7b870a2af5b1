//! Exponentials: e^x is 2^n e^r, where r = x - n ln 2 is small.
//!
//! ```text
//! exp(10)   =>   n = 14;  r = 10 - 14 ln 2 = 0.296;  2^14 (1 + r + r^2 p(r))
//! ```

use super::native::{has_glsl_functions, is_native};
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
            exponent: n.to_i32(),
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

    pub fn value(self) -> Val<'b> {
        (self.linear + self.rest + 1.0).scaled(self.exponent)
    }

    /// Rounds only once, so that a result which a float can hold comes out exactly.
    pub fn precise_value(self) -> Val<'b> {
        Pair::ordered_sum(self.linear.literal(1.0), self.linear)
            .plus_small(self.rest)
            .rounded()
            .scaled(self.exponent)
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

pub fn exp(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Exp);
    }
    if !has_glsl_functions(x) {
        return Exponential::of(x).value();
    }
    // GLSL's error grows with the argument, so it gets the small one. At the ends of the range that one
    // grows again, and `Exp` overflows or vanishes by itself.
    let [ln_2_high, ln_2_low] = ln_2_parts(x);
    let n = (x * LOG2_E).unary(Op::RoundEven).min(127.0).max(-126.0);
    n.mul_add(-ln_2_low, n.mul_add(-ln_2_high, x))
        .unary(Op::Exp)
        * n.unary(Op::Exp2)
}

pub fn exp2(x: Val<'_>) -> Val<'_> {
    if has_glsl_functions(x) {
        return x.unary(Op::Exp2);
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
        .except(x.equals(0.0), x)
}
