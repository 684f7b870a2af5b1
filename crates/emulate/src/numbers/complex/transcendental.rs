//! Complex exponentials, logarithms and trigonometric functions, from the real ones.
//!
//! ```text
//! exp(a + bi)   =>   e^a cos b + i e^a sin b
//! log(z)        =>   ln |z| + i atan2(im, re)
//! ```

use super::value::Complex;
use crate::numbers::float_bits::FloatBits;
use crate::numbers::math::{cosh, exp, exp_times, expm1, log, log1p, pow, sin_cos, sinh};
use spirvify_ir::Val;

impl<'b> Complex<'b> {
    /// The point on the unit circle.
    fn at_angle(angle: Val<'b>) -> Self {
        let [im, re] = sin_cos(angle);
        Self { re, im }
    }

    /// A real argument has a real result, even an infinite one.
    fn real_if(self, argument: Self) -> Self {
        Self {
            im: self.im.except(argument.im.is_zero(), 0.0),
            ..self
        }
    }

    pub fn exp(self) -> Self {
        let direction = Self::at_angle(self.im);
        let [re, im] = exp_times(self.re, [direction.re, direction.im]);
        Self { re, im }.real_if(self)
    }

    pub fn expm1(self) -> Self {
        let (
            growth,
            Self {
                re: cosine,
                im: sine,
            },
        ) = (expm1(self.re), Self::at_angle(self.im));
        // Near 1, `cos - 1` cancels, but its equal `-sin^2 / (cos + 1)` does not.
        let cosine_less_one =
            (cosine - 1.0).except(cosine.greater(0.0), -(sine * sine) / (cosine + 1.0));
        Self {
            re: growth.mul_add(cosine, cosine_less_one),
            im: (growth + 1.0) * sine,
        }
        .real_if(self)
    }

    /// `log_of_larger` is given the size of the larger part.
    fn log_with(self, log_of_larger: impl FnOnce(Val<'b>) -> Val<'b>) -> Self {
        let modulus = self.modulus();
        let re = log1p(modulus.ratio * modulus.ratio).mul_add(0.5, log_of_larger(modulus.larger));
        Self {
            re,
            im: self.angle(),
        }
    }

    pub fn log(self) -> Self {
        self.log_with(log)
    }

    pub fn log1p(self) -> Self {
        let sum = Self {
            re: self.re + 1.0,
            ..self
        };
        sum.log_with(|larger| log1p(sum.re.greater(self.im.abs()).select(self.re, larger - 1.0)))
    }

    pub fn pow(self, exponent: Self) -> Self {
        let (size, angle) = (self.abs(), self.angle());
        let length = pow(size, exponent.re) * exp(-exponent.im * angle);
        let power =
            Self::at_angle(exponent.re * angle + exponent.im * log(size)).map(|part| length * part);
        let [is_positive, is_negative] = [exponent.re.greater(0.0), exponent.re.less(0.0)]
            .map(|has_sign| has_sign & exponent.im.equals(0.0));
        let is_infinite = self.is_real(f64::INFINITY);
        power
            .except(
                (size.equals(0.0) & is_positive) | (is_infinite & is_negative),
                self.literal(0.0, 0.0),
            )
            .except(is_infinite & is_positive, self)
            .except(
                exponent.is_real(0.0) | self.is_real(1.0),
                self.literal(1.0, 0.0),
            )
    }

    pub fn sin(self) -> Self {
        let [sine, cosine] = sin_cos(self.re);
        Self {
            re: sine * cosh(self.im),
            im: cosine * sinh(self.im),
        }
    }

    pub fn cos(self) -> Self {
        let [sine, cosine] = sin_cos(self.re);
        Self {
            re: cosine * cosh(self.im),
            im: -sine * sinh(self.im),
        }
    }

    pub fn tanh(self) -> Self {
        let (stretch, [sine, cosine]) = (sinh(self.re), sin_cos(self.im));
        let denominator = stretch.mul_add(stretch, cosine * cosine);
        let quotient = Self {
            re: stretch * cosh(self.re),
            im: sine * cosine,
        }
        .map(|part| part / denominator);
        let sign = self.re.literal(1.0).signed_like(self.re);
        // For a large real part the quotient is one of two infinities, but its limit is 1 or -1.
        let is_saturated = self.re.abs().greater(20.0) & self.im.is_finite();
        let result = Self {
            re: quotient.re.except(is_saturated, sign),
            ..quotient
        };
        result
            .except(
                self.re.is_infinite(),
                Self {
                    re: sign,
                    im: sign.literal(0.0),
                },
            )
            .real_if(self)
    }

    pub fn tan(self) -> Self {
        self.times_i().tanh().over_i()
    }

    /// -i log((x + i y) / sqrt(x^2 + y^2)), where this number is `y`.
    pub fn atan2(self, x: Self) -> Self {
        let radius = x.times(x).plus(self.times(self)).sqrt();
        let logarithm = x
            .plus(self.literal(0.0, 1.0).times(self))
            .divided_by(radius)
            .log();
        self.literal(0.0, -1.0).times(logarithm)
    }
}
