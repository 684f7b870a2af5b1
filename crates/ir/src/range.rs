//! Bounds on integers, from the few instructions that lead to them.
//!
//! ```text
//! x & 15               0..=15
//! (x & 15) * 4 - 1    -1..=59
//! x + 1                any value, since it may wrap
//! ```

use crate::builder::Val;
use crate::opcode::Op;
use std::ops::RangeInclusive;

/// Looking further costs time for each question, and seldom answers one.
const DEPTH: u32 = 6;

type Bounds = (i128, i128);

impl Val<'_> {
    /// Signed bounds that hold for every lane.
    pub fn range(self) -> RangeInclusive<i64> {
        let (low, high) = self.bounds(DEPTH);
        low as i64..=high as i64
    }

    pub fn is_nonnegative(self) -> bool {
        *self.range().start() >= 0
    }

    /// Whether the instructions that lead to a scalar show that `factor` divides it.
    pub fn is_multiple_of(self, factor: u32) -> bool {
        match self.as_integer() {
            Some(value) => value % i64::from(factor) == 0,
            // Only a power of two still divides a value that has wrapped.
            None => factor.is_power_of_two() && self.low_zeros(DEPTH) >= factor.ilog2(),
        }
    }

    /// How many of the low bits are sure to be zero.
    fn low_zeros(self, depth: u32) -> u32 {
        if let Some(value) = self.as_integer() {
            return value.trailing_zeros();
        }
        let operand = |position| {
            if depth == 0 {
                0
            } else {
                self.operand(position).low_zeros(depth - 1)
            }
        };
        match self.op() {
            Op::IAdd | Op::ISub | Op::BitwiseOr | Op::SMin | Op::SMax => operand(0).min(operand(1)),
            Op::Select => operand(1).min(operand(2)),
            Op::BitwiseAnd => operand(0).max(operand(1)),
            Op::IMul => operand(0) + operand(1),
            Op::ShiftLeftLogical => {
                operand(0)
                    + self
                        .operand(1)
                        .as_integer()
                        .map_or(0, |places| places.clamp(0, 64) as u32)
            }
            _ => 0,
        }
    }

    /// Records bounds that the instructions do not show.
    pub fn assume_range(self, range: RangeInclusive<i64>) {
        self.b.known_ranges.borrow_mut().insert(self.id, range);
    }

    /// Where a derived bound leaves the type, the value may have wrapped, and so may be anything.
    fn bounds(self, depth: u32) -> Bounds {
        let limit = 1 << (self.scalar().width() - 1);
        let derived = self
            .derived_bounds(depth, limit - 1)
            .filter(|&(low, high)| -limit <= low && high < limit);
        derived.unwrap_or((-limit, limit - 1))
    }

    /// Bounds as if nothing wrapped.
    fn derived_bounds(self, depth: u32, largest: i128) -> Option<Bounds> {
        let operand = |position| Some(self.operand(position).bounds(depth.checked_sub(1)?));
        let positive_constant = || {
            self.operand(1)
                .as_integer()
                .filter(|&value| value > 0)
                .map(i128::from)
        };
        let power_of_two = || {
            positive_constant()
                .filter(|&shift| shift < 64)
                .map(|shift| 1 << shift)
        };
        // Read as unsigned, a value that may be negative may be as large as the type allows.
        let unsigned = |(low, high): Bounds, largest: i128| {
            if low >= 0 {
                (low, high)
            } else {
                (0, 2 * largest + 1)
            }
        };
        let each =
            |(low, high): Bounds, apply: &dyn Fn(i128) -> i128| Some((apply(low), apply(high)));
        match self.op() {
            Op::Constant => hull(
                self.constant_lanes()?
                    .into_iter()
                    .map(|bits| self.scalar().sign_extend(bits).into()),
            ),
            Op::IAdd => corners(operand(0)?, operand(1)?, |a, b| a + b),
            Op::ISub => corners(operand(0)?, operand(1)?, |a, b| a - b),
            Op::IMul => corners(operand(0)?, operand(1)?, |a, b| a * b),
            Op::SMin => corners(operand(0)?, operand(1)?, i128::min),
            Op::SMax => corners(operand(0)?, operand(1)?, i128::max),
            // As unsigned numbers, neither result exceeds either operand.
            Op::UMin | Op::BitwiseAnd => Some((
                0,
                unsigned(operand(0)?, largest)
                    .1
                    .min(unsigned(operand(1)?, largest).1),
            )),
            Op::UMod => Some((0, (unsigned(operand(1)?, largest).1 - 1).max(0))),
            Op::SDiv => positive_constant().and_then(|by| each(operand(0)?, &|a| a / by)),
            Op::UDiv => {
                positive_constant().and_then(|by| each(unsigned(operand(0)?, largest), &|a| a / by))
            }
            Op::ShiftLeftLogical => power_of_two().and_then(|by| each(operand(0)?, &|a| a * by)),
            Op::ShiftRightLogical => {
                power_of_two().and_then(|by| each(unsigned(operand(0)?, largest), &|a| a / by))
            }
            Op::ShiftRightArithmetic => {
                power_of_two().and_then(|by| each(operand(0)?, &|a| a.div_euclid(by)))
            }
            Op::SConvert => operand(0),
            Op::UConvert => Some(unsigned(
                operand(0)?,
                (self.operand(0).scalar().mask() >> 1).into(),
            )),
            Op::Select => self.select_bounds(operand(1)?, operand(2)?),
            _ => self
                .b
                .known_ranges
                .borrow()
                .get(&self.id)
                .map(|range| ((*range.start()).into(), (*range.end()).into())),
        }
    }

    /// A select is how some pipelines spell a minimum or a maximum.
    fn select_bounds(self, if_true: Bounds, if_false: Bounds) -> Option<Bounds> {
        let (condition, a, b) = (self.operand(0), self.operand(1), self.operand(2));
        let (less, greater) = (
            [Op::SLessThan, Op::SLessThanEqual],
            [Op::SGreaterThan, Op::SGreaterThanEqual],
        );
        let tests = |ops: [Op; 2], pair: [Self; 2]| {
            ops.contains(&condition.op()) && condition.operands()[..] == pair
        };
        if tests(less, [a, b]) || tests(greater, [b, a]) {
            corners(if_true, if_false, i128::min)
        } else if tests(greater, [a, b]) || tests(less, [b, a]) {
            corners(if_true, if_false, i128::max)
        } else {
            hull([if_true.0, if_true.1, if_false.0, if_false.1])
        }
    }
}

/// The least and the greatest of some values.
fn hull(values: impl IntoIterator<Item = i128>) -> Option<Bounds> {
    values
        .into_iter()
        .map(|value| (value, value))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// Bounds of a function that is monotonic in each operand.
fn corners(a: Bounds, b: Bounds, apply: impl Fn(i128, i128) -> i128) -> Option<Bounds> {
    hull([
        apply(a.0, b.0),
        apply(a.0, b.1),
        apply(a.1, b.0),
        apply(a.1, b.1),
    ])
}

#[cfg(test)]
mod tests {
    use crate::testing::{BINARY_OPS, COMPARISONS, INTEGERS, build, module, random_bits};
    use crate::{Interpreter, Ty, Val, print};

    fn random_expression<'b>(
        random: &mut fastrand::Rng,
        leaves: &[Val<'b>],
        depth: u32,
    ) -> Val<'b> {
        let scalar = leaves[0].scalar();
        if depth == 0 {
            let constant = leaves[0].literal(random_bits(random, scalar));
            return if random.bool() {
                constant
            } else {
                leaves[random.usize(..leaves.len())]
            };
        }
        let right_depth = random.u32(..depth);
        let (a, b) = (
            random_expression(random, leaves, depth - 1),
            random_expression(random, leaves, right_depth),
        );
        match random.u8(..8) {
            0 => a.compare(COMPARISONS[random.usize(..10)], b).select(a, b),
            1 => a.compare(COMPARISONS[random.usize(..10)], b).select(b, a),
            2 => a
                .resize(INTEGERS[random.usize(..4)], random.bool())
                .resize(scalar, random.bool()),
            _ => a.binary(BINARY_OPS[random.usize(..BINARY_OPS.len())], b),
        }
    }

    #[test]
    fn a_range_contains_every_value_that_is_computed() {
        let (module, mut random) = (module("full"), fastrand::Rng::with_seed(3));
        let mut narrow = 0;
        for _ in 0..20_000 {
            let (scalar, mut range) = (INTEGERS[random.usize(..4)], 0..=0);
            let function = build(&module, &[Ty::number(scalar, 1); 2], |_, x| {
                let value = random_expression(&mut random, x, 3);
                range = value.range();
                value
            });
            narrow += usize::from(
                range.start() != range.end()
                    && range.end().abs_diff(*range.start()) < scalar.mask(),
            );

            let mut interpreter = Interpreter::new(&module, &function).unwrap();
            for _ in 0..16 {
                let arguments = [(); 2].map(|()| random_bits(&mut random, scalar));
                let Ok(result) = interpreter.run(&arguments) else {
                    continue;
                };
                let value = scalar.sign_extend(result[0]);
                assert!(
                    range.contains(&value),
                    "{value} not in {range:?}:\n{}",
                    print(&module, &function)
                );
            }
        }
        assert!(narrow > 2000, "only {narrow} ranges say anything");
    }

    #[test]
    fn an_assumed_range_carries_through_arithmetic() {
        build(&module("base"), &[Ty::I32], |_, x| {
            assert!(!x[0].is_nonnegative());
            x[0].assume_range(0..=9);
            assert_eq!((x[0] * 4 + 1).range(), 1..=37);
            x[0]
        });
    }
}
