//! `arith.truncf` with a rounding mode: rounds to nearest even, then steps to a neighbour if the mode says so.
//!
//! ```text
//! 1.3 : f32 to f8E5M2 lies between 1.25 and 1.5     upward   =>    1.5      downward   =>    1.25
//! -1.3                                              upward   =>   -1.25     downward   =>   -1.5
//! ```

use super::float_bits::FloatBits;
use super::math::uncontracted;
use super::num::Num;
use spirvify_ir::Op;
use spirvify_types::Element;

/// The numbers of `arith::RoundingMode`.
const NEAREST_EVEN: usize = 0;
const DOWNWARD: usize = 1;
const UPWARD: usize = 2;
const TOWARD_ZERO: usize = 3;

impl Num<'_> {
    pub fn narrowed(self, to: Element, mode: usize) -> Self {
        if mode == NEAREST_EVEN {
            return self.convert_float(to);
        }
        let (x, size) = (self.widened().val, self.with(self.val.abs()));
        let [below, above] = size.neighbours(to);
        let [size, low, high] =
            [size, below, above].map(|number| number.convert_float(x.scalar().into()).val);
        // The last mode is to nearest with ties away from zero.
        let rounds_away = match mode {
            DOWNWARD => x.less(0.0),
            UPWARD => x.greater(0.0),
            TOWARD_ZERO => x.b.boolean(false),
            _ => {
                uncontracted(x, || (size - low).at_least(high - size))
                    | !self.convert_float(to).val.is_finite()
            }
        };
        below.with(rounds_away.select(above.val, below.val).signed_like(x))
    }

    /// The values of `to` on either side of a number without a sign. Both are the number if `to` has it.
    fn neighbours(self, to: Element) -> [Self; 2] {
        let nearest = self.convert_float(to);
        let step = |op| {
            nearest
                .to_bits()
                .int(op, nearest.to_bits().literal(1))
                .bits_as(to)
        };
        let (exact, rounded) = (self.val, nearest.convert_float(self.element).val);
        // A format without an infinity overflows to NaN, and one without either wraps around to -0.
        let is_above = !rounded.at_most(exact) & !exact.is_nan();
        let next = step(Op::IAdd);
        [
            step(Op::ISub).if_else(is_above, nearest),
            next.if_else(rounded.less(exact) & next.val.differs(0.0), nearest),
        ]
    }
}
