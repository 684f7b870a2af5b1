//! Complex division.
//!
//! ```text
//! (a + bi) / (c + di), where |c| >= |d|   =>   r = d / c;  ((a + b r) + (b - a r) i) / (c + d r)
//! ```

use super::value::Complex;
use crate::numbers::division::quotient;
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::FastMath;

impl Complex<'_> {
    pub fn divided_by(self, divisor: Self) -> Self {
        let quotient = self.scaled_quotient(divisor);
        if self
            .re
            .b
            .fast_math()
            .contains(FastMath::NNAN | FastMath::NINF)
        {
            return quotient;
        }
        quotient.except(
            quotient.re.is_nan() & quotient.im.is_nan(),
            self.limit_quotient(divisor, quotient),
        )
    }

    /// Divides through by the divisor's larger part, so that no square overflows (Smith's method).
    fn scaled_quotient(self, divisor: Self) -> Self {
        let is_steep = divisor.re.abs().less(divisor.im.abs());
        let [z, w] = [self, divisor].map(|z| z.except(is_steep, z.over_i()));
        let ratio = quotient(w.im, w.re);
        let denominator = w.re + ratio * w.im;
        Self {
            re: z.re + z.im * ratio,
            im: z.im - z.re * ratio,
        }
        .map(|part| quotient(part, denominator))
    }

    /// The infinity or zero that an infinite or zero operand calls for, or else `undefined`.
    fn limit_quotient(self, divisor: Self, undefined: Self) -> Self {
        let by_zero = self.map(|part| part * part.literal(f64::INFINITY).signed_like(divisor.re));
        let infinite = self
            .direction()
            .times(divisor.conjugate())
            .map(|part| part * f64::INFINITY);
        let vanished = self
            .times(divisor.direction().conjugate())
            .map(|part| part * 0.0);
        let is_finite = |z: Self| z.re.is_finite() & z.im.is_finite();
        undefined
            .except(is_finite(self) & divisor.has_infinity(), vanished)
            .except(self.has_infinity() & is_finite(divisor), infinite)
            .except(divisor.is_real(0.0), by_zero)
    }

    /// 1 for an infinite part and 0 for any other, with the part's sign.
    fn direction(self) -> Self {
        self.map(|part| {
            part.is_infinite()
                .select(part.literal(1.0), 0.0)
                .signed_like(part)
        })
    }
}
