//! Numbers that a host can work out from a function's arguments before anything runs.

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    /// An argument's position, and one of its dimensions.
    Dimension(usize, usize),
    /// The value of an integer argument, sign-extended.
    Scalar(usize),
    #[serde(untagged)]
    Known(i64),
    #[serde(untagged)]
    Binary { op: Operator, of: Box<[Size; 2]> },
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// Rounds towards zero.
    Div,
    CeilDiv,
    Min,
    Max,
}

impl Operator {
    /// `None` on overflow and on division by zero.
    fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => a.checked_div(b),
            Self::CeilDiv => Some(a.checked_div(b)? + i64::from(a % b != 0 && (a < 0) == (b < 0))),
            Self::Min => Some(a.min(b)),
            Self::Max => Some(a.max(b)),
        }
    }
}

impl From<i64> for Size {
    fn from(value: i64) -> Self {
        Self::Known(value)
    }
}

impl Size {
    pub fn known(&self) -> Option<i64> {
        if let Self::Known(value) = self {
            Some(*value)
        } else {
            None
        }
    }

    /// `self op other`, without the steps that would change nothing.
    pub fn with(self, op: Operator, other: impl Into<Self>) -> Self {
        use Operator::*;
        let other = other.into();
        if let (Some(a), Some(b)) = (self.known(), other.known())
            && let Some(result) = op.apply(a, b)
        {
            return Self::Known(result);
        }
        match (self.known(), op, other.known()) {
            (_, Add | Sub, Some(0)) | (_, Mul | Div | CeilDiv, Some(1)) => self,
            (Some(0), Add, _) | (Some(1), Mul, _) => other,
            _ => Self::Binary {
                op,
                of: Box::new([self, other]),
            },
        }
    }

    /// `leaf` gives the value of a dimension or a scalar.
    pub fn evaluate(&self, leaf: &impl Fn(&Self) -> Option<i64>) -> Option<i64> {
        match self {
            Self::Known(value) => Some(*value),
            Self::Binary { op, of } => op.apply(of[0].evaluate(leaf)?, of[1].evaluate(leaf)?),
            _ => leaf(self),
        }
    }

    /// Visits the position of each argument that the size depends on.
    pub(crate) fn for_each_argument(&mut self, visit: &mut impl FnMut(&mut usize)) {
        match self {
            Self::Dimension(argument, _) | Self::Scalar(argument) => visit(argument),
            Self::Known(_) => {}
            Self::Binary { of, .. } => of.iter_mut().for_each(|side| side.for_each_argument(visit)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Operator::*;
    use super::*;
    use fastrand::Rng;

    /// One random expression, as it is written and as `with` simplifies it.
    fn expression(random: &mut Rng, depth: u32) -> (Size, Size) {
        if depth == 0 || random.u8(..4) == 0 {
            let leaf = match random.u8(..4) {
                0 => Size::Dimension(random.usize(..2), random.usize(..2)),
                1 => Size::Scalar(random.usize(..2)),
                _ => Size::Known(random.i64(-2..4)),
            };
            return (leaf.clone(), leaf);
        }
        let op = random
            .choice([Add, Sub, Mul, Div, CeilDiv, Min, Max])
            .unwrap();
        let (left, right) = (expression(random, depth - 1), expression(random, depth - 1));
        (
            Size::Binary {
                op,
                of: Box::new([left.0, right.0]),
            },
            left.1.with(op, right.1),
        )
    }

    #[test]
    fn simplifying_keeps_the_value_and_json_keeps_the_form() {
        let leaf = |leaf: &Size| match *leaf {
            Size::Dimension(argument, along) => Some(7 * argument as i64 + along as i64),
            Size::Scalar(argument) => Some(5 - 8 * argument as i64),
            _ => unreachable!(),
        };
        let mut random = Rng::with_seed(3);
        for _ in 0..2000 {
            let (written, simplified) = expression(&mut random, 4);
            assert_eq!(
                simplified.evaluate(&leaf),
                written.evaluate(&leaf),
                "{written:?}"
            );
            let json = serde_json::to_string(&written).unwrap();
            assert_eq!(serde_json::from_str::<Size>(&json).unwrap(), written);
        }
    }

    #[test]
    fn ceil_div_rounds_up_for_every_sign() {
        let quotients =
            [(7, 2), (-7, 2), (7, -2), (-7, -2), (6, 2)].map(|(a, b)| CeilDiv.apply(a, b));
        assert_eq!(quotients, [4, -3, -3, 4, 3].map(Some));
        assert_eq!(
            [
                CeilDiv.apply(1, 0),
                CeilDiv.apply(i64::MIN, -1),
                Mul.apply(1 << 62, 2)
            ],
            [None; 3]
        );
    }
}
