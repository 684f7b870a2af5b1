//! Numbers that a host can work out from a function's arguments before anything runs.

use crate::mlir::{Attribute, TypeKind, Value};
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

/// An operator's first row is the op that computes it.
const OPS: [(Operator, &str); 9] = [
    (Operator::Add, "arith.addi"),
    (Operator::Sub, "arith.subi"),
    (Operator::Mul, "arith.muli"),
    (Operator::Div, "arith.divsi"),
    (Operator::CeilDiv, "arith.ceildivsi"),
    (Operator::Min, "arith.minsi"),
    (Operator::Max, "arith.maxsi"),
    (Operator::Div, "arith.divui"),
    (Operator::CeilDiv, "arith.ceildivui"),
];

/// A value that is used twice is written out twice, so a tree could otherwise grow exponentially.
const MOST_NODES: usize = 256;

impl Operator {
    pub fn op_name(self) -> &'static str {
        OPS[self as usize].1
    }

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
    /// `None` if the value depends on more than the function's `arguments`, or on what they hold.
    pub fn of<'c>(value: Value<'c>, arguments: &[Value<'c>]) -> Option<Self> {
        Reader { arguments, nodes: 0 }.number(value)
    }

    /// The value of an `index` that follows from constants alone.
    pub fn constant(value: Value<'_>) -> Option<i64> {
        Self::of(value, &[])?.known()
    }

    pub fn known(&self) -> Option<i64> {
        if let Self::Known(value) = self { Some(*value) } else { None }
    }

    pub fn with(self, op: Operator, other: impl Into<Self>) -> Self {
        use Operator::*;
        let other = other.into();
        match (self.known(), op, other.known()) {
            (Some(a), _, Some(b)) if op.apply(a, b).is_some() => op.apply(a, b).map_or(self, Self::Known),
            (_, Add | Sub, Some(0)) | (_, Mul | Div | CeilDiv, Some(1)) => self,
            (Some(0), Add, _) | (Some(1), Mul, _) => other,
            _ => Self::Binary { op, of: Box::new([self, other]) },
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
}

struct Reader<'a, 'c> {
    arguments: &'a [Value<'c>],
    nodes: usize,
}

impl<'c> Reader<'_, 'c> {
    fn position(&self, value: Value<'c>) -> Option<usize> {
        self.arguments.iter().position(|&argument| argument == value)
    }

    fn visit(&mut self) -> Option<()> {
        self.nodes += 1;
        (self.nodes <= MOST_NODES).then_some(())
    }

    fn number(&mut self, value: Value<'c>) -> Option<Size> {
        self.visit()?;
        if !matches!(value.ty().kind(), TypeKind::Index) {
            return None;
        }
        let Some(op) = value.defining_op() else { return self.position(value).map(Size::Scalar) };
        match &*op.name() {
            "arith.constant" | "index.constant" => {
                op.attribute("value").and_then(Attribute::as_integer).map(Size::Known)
            }
            "arith.index_cast" => self.position(op.operand(0)).map(Size::Scalar),
            "memref.dim" => {
                let dimension = self.number(op.operand(1))?.known()?;
                self.dimension(op.operand(0), dimension.try_into().ok()?)
            }
            name => {
                let &(operator, _) = OPS.iter().find(|row| row.1 == name)?;
                let (left, right) = (self.number(op.operand(0))?, self.number(op.operand(1))?);
                let sign_matters = name.ends_with("ui")
                    && [&left, &right].iter().any(|size| size.known().is_some_and(i64::is_negative));
                (!sign_matters).then(|| left.with(operator, right))
            }
        }
    }

    fn dimension(&mut self, memref: Value<'c>, dimension: usize) -> Option<Size> {
        self.visit()?;
        let TypeKind::MemRef { shape, .. } = memref.ty().kind() else { return None };
        if let Some(size) = *shape.get(dimension)? {
            return Some(Size::Known(size));
        }
        let Some(op) = memref.defining_op() else { return Some(Size::Dimension(self.position(memref)?, dimension)) };
        let dynamic_before = shape[..dimension].iter().filter(|size| size.is_none()).count();
        match &*op.name() {
            "memref.cast" => self.dimension(op.operand(0), dimension),
            "memref.alloc" | "memref.alloca" => self.number(op.operand(dynamic_before)),
            "memref.subview" => self.number(op.operand_group(2)[dynamic_before]),
            _ => None,
        }
    }
}
