//! `arith.truncf` with a rounding mode: rounds to nearest even, then steps to a neighbour if the mode says so.
//!
//! ```text
//! 1.3 : f32 to f8E5M2 lies between 1.25 and 1.5     upward   =>    1.5      downward   =>    1.25
//! -1.3                                              upward   =>   -1.25     downward   =>   -1.5
//! ```

use super::float_bits::FloatBits;
use super::integer::IntPredicate;
use super::num::Num;
use spirvify_ir::Op;
use spirvify_types::Element;

/// The numbers of `arith::RoundingMode`.
const NEAREST_EVEN: usize = 0;
const DOWNWARD: usize = 1;
const UPWARD: usize = 2;
const NEAREST_AWAY: usize = 4;

impl Num<'_> {
    /// Signs and order come from the bits, since a float comparison may take a subnormal for zero.
    pub fn narrowed(self, to: Element, mode: usize) -> Self {
        if mode == NEAREST_EVEN {
            return self.convert_float(to);
        }
        let x = self.widened();
        if mode == NEAREST_AWAY {
            // Setting the last bit moves a tie away from zero, and no other number to or past a tie.
            let bits = x.to_bits();
            let nudged = bits.int(Op::BitwiseOr, bits.literal(1)).bits_as(x.element);
            return nudged.if_else(x.val.is_finite(), x).convert_float(to);
        }
        let [below, above] = x.with(x.val.magnitude()).neighbours(to);
        let is_negative = x.val.sign_bit();
        let size = match mode {
            DOWNWARD => above.if_else(is_negative, below),
            UPWARD => below.if_else(is_negative, above),
            _ => below,
        };
        let sign = is_negative.select(size.val.literal(-1.0), 1.0);
        size.with(size.val.with_sign_of(sign))
    }

    /// The values of `to` on either side of a number without a sign. Both are the number if `to` has it.
    fn neighbours(self, to: Element) -> [Self; 2] {
        let nearest = self.convert_float(to);
        let bits = nearest.to_bits();
        let [previous, next] =
            [Op::ISub, Op::IAdd].map(|op| bits.int(op, bits.literal(1)).bits_as(to));

        // A format without an infinity overflows to NaN, whose bits are above those of every number.
        let (exact, rounded) = (
            self.to_bits(),
            nearest.convert_float(self.element).to_bits(),
        );
        let is_number = !self.val.is_nan();
        let is_above = exact.compare(IntPredicate::Ult, rounded) & is_number;
        let is_below = rounded.compare(IntPredicate::Ult, exact) & is_number;
        // A format without a zero has nothing below its least value. One without a NaN wraps around to -0.
        [
            previous.if_else(is_above & bits.is_nonzero(), nearest),
            next.if_else(is_below & !next.widened().val.is_zero(), nearest),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Kernel, is_same_float, module, random_float};
    use spirvify_types::FloatFormat::{self, BF16, F8E5M2, F16, F32, F64};

    /// For a format with infinities.
    fn on_the_host(value: f64, to: FloatFormat, mode: usize) -> f64 {
        let (size, nearest) = (value.abs(), to.encode(value.abs()));
        if to.decode(nearest) == size || value.is_nan() {
            return value;
        }
        let below = nearest - u64::from(to.decode(nearest) > size);
        let rounds_away = match mode {
            DOWNWARD => value < 0.0,
            UPWARD => value > 0.0,
            NEAREST_AWAY => {
                nearest > below || size == to.decode(below).midpoint(to.decode(below + 1))
            }
            _ => false,
        };
        to.decode(below + u64::from(rounds_away)).copysign(value)
    }

    #[test]
    fn each_mode_picks_its_neighbour_whatever_the_driver() {
        let mut random = fastrand::Rng::with_seed(1);
        for target in ["base+Float64", "full"] {
            for (from, to) in [
                (F64, F32),
                (F64, F16),
                (F32, F16),
                (F32, BF16),
                (F32, F8E5M2),
            ] {
                for mode in 1..=4 {
                    let mut kernel =
                        Kernel::new(&module(target), &[Element::Float(from)], |_, x| {
                            x[0].narrowed(Element::Float(to), mode).widened()
                        })
                        .careless();
                    for _ in 0..300 {
                        let near = random_float(&mut random, to);
                        let tie = from.encode(to.decode(near).midpoint(to.decode(near ^ 1)));
                        let exact = from.encode(to.decode(near));
                        for bits in [random_float(&mut random, from), tie, tie | 1, exact] {
                            let value = from.decode(bits);
                            let found = F32.decode(kernel.run(&[bits.into()]) as u64);
                            assert!(
                                is_same_float(found, on_the_host(value, to, mode)),
                                "{value:e} to {to} in mode {mode} on {target}: {found:e}"
                            );
                        }
                    }
                }
            }
        }
    }
}
