//! The ways in which reductions and atomics combine two numbers.

use super::num::Num;
use super::rule::Rule;
use Combiner::*;
use spirvify_types::Element;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Combiner {
    Add,
    Mul,
    And,
    Or,
    Xor,
    MinSigned,
    MaxSigned,
    MinUnsigned,
    MaxUnsigned,
    Minimum,
    Maximum,
    MinNumber,
    MaxNumber,
}

/// Each one's keyword in the `vector` and `gpu` dialects, and its op for integers and for floats.
const SPELLINGS: [(Combiner, &str, &str, &str); 13] = [
    (Add, "add", "arith.addi", "arith.addf"),
    (Mul, "mul", "arith.muli", "arith.mulf"),
    (And, "and", "arith.andi", ""),
    (Or, "or", "arith.ori", ""),
    (Xor, "xor", "arith.xori", ""),
    (MinSigned, "minsi", "arith.minsi", ""),
    (MaxSigned, "maxsi", "arith.maxsi", ""),
    (MinUnsigned, "minui", "arith.minui", ""),
    (MaxUnsigned, "maxui", "arith.maxui", ""),
    (Minimum, "minimumf", "", "arith.minimumf"),
    (Maximum, "maximumf", "", "arith.maximumf"),
    (MinNumber, "minnumf", "", "arith.minnumf"),
    (MaxNumber, "maxnumf", "", "arith.maxnumf"),
];

impl Combiner {
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        SPELLINGS
            .iter()
            .find(|row| row.1 == keyword)
            .map(|row| row.0)
    }

    pub fn from_op_name(name: &str) -> Option<Self> {
        SPELLINGS
            .iter()
            .find(|row| row.2 == name || row.3 == name)
            .map(|row| row.0)
    }

    pub fn keyword(self) -> &'static str {
        SPELLINGS[self as usize].1
    }

    /// From the number of an `arith::AtomicRMWKind`; `None` for `assign`.
    pub fn from_atomic_kind(kind: i64) -> Option<Self> {
        let after_assign = [
            Maximum,
            MaxNumber,
            MaxSigned,
            MaxUnsigned,
            Minimum,
            MinNumber,
            MinSigned,
            MinUnsigned,
            Mul,
            Mul,
            Or,
            Xor,
        ];
        match kind {
            0 | 1 => Some(Add),
            2 => Some(And),
            3 => None,
            _ => Some(after_assign[kind as usize - 4]),
        }
    }

    pub fn op_name(self, element: Element) -> &'static str {
        let (_, _, integer, float) = SPELLINGS[self as usize];
        if element.is_float() { float } else { integer }
    }

    pub fn apply<'b>(self, left: Num<'b>, right: Num<'b>) -> Num<'b> {
        Rule::compute(self.op_name(left.element), &[left, right], left.element)
    }
}
