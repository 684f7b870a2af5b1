//! SPIR-V's binary integer instructions, for operands that are bundles of limbs.

use super::arithmetic::{add, less, multiply, select, subtract, union};
use super::{divide, shift};
use crate::numbers::num::Extension;
use spirvify_ir::{Op, Val};

pub fn binary<'b>(op: Op, left: Val<'b>, right: Val<'b>) -> Val<'b> {
    use Op::*;
    let (a, b) = (&left.parts(), &right.parts());
    let limbs = match op {
        BitwiseAnd | BitwiseOr | BitwiseXor => {
            a.iter().zip(b).map(|(a, &b)| a.binary(op, b)).collect()
        }
        IAdd => add(a, b),
        ISub => subtract(a, b),
        IMul => multiply(a, b),
        ShiftLeftLogical => shift::left(a, b[0]),
        ShiftRightLogical => shift::right(a, b[0], Extension::Zero),
        ShiftRightArithmetic => shift::right(a, b[0], Extension::Sign),
        SMin | UMin => select(less(a, b, op == SMin), a, b),
        SMax | UMax => select(less(a, b, op == SMax), b, a),
        UDiv => divide::unsigned(a, b).quotient,
        UMod => divide::unsigned(a, b).remainder,
        SDiv => divide::signed(a, b).quotient,
        SRem => divide::signed(a, b).remainder,
        _ => unreachable!("{op:?} is not a binary integer instruction"),
    };
    left.b.bundle(&limbs)
}

pub fn compare<'b>(op: Op, left: Val<'b>, right: Val<'b>) -> Val<'b> {
    use Op::*;
    let (a, b) = (&left.parts(), &right.parts());
    let signed = matches!(
        op,
        SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual
    );
    match op {
        IEqual | INotEqual => union(&binary(BitwiseXor, left, right).parts()).compare(op, 0),
        SLessThan | ULessThan => less(a, b, signed),
        SGreaterThan | UGreaterThan => less(b, a, signed),
        SLessThanEqual | ULessThanEqual => !less(b, a, signed),
        SGreaterThanEqual | UGreaterThanEqual => !less(a, b, signed),
        _ => unreachable!("{op:?} is not a comparison of integers"),
    }
}
