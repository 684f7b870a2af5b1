//! The shapes that a row of the op tables can have.

use super::num::Num;
use spirvify_ir::Op;
use spirvify_types::Element;

/// How an op computes its results from operands that have the same number of lanes.
#[derive(Clone, Copy)]
pub enum Rule {
    /// A binary instruction, through [`Num::int`].
    Int(Op),
    /// A binary instruction, through [`Num::float`].
    Float(Op),
    CompareInts,
    CompareFloats,
    /// To a narrower float, in a rounding mode.
    Narrow,
    Unary(for<'b> fn(Num<'b>) -> Num<'b>),
    Binary(for<'b> fn(Num<'b>, Num<'b>) -> Num<'b>),
    Ternary(for<'b> fn(Num<'b>, Num<'b>, Num<'b>) -> Num<'b>),
    /// Is given the operands and the type of the result.
    Cast(for<'b> fn(&[Num<'b>], Element) -> Num<'b>),
    TwoResults(for<'b> fn(&[Num<'b>]) -> [Num<'b>; 2]),
}

/// The names that share a rule, and the rule.
pub(super) type Row = (&'static [&'static str], Rule);
