//! Integer and boolean instructions whose result is known without running them.

use crate::builder::{Lanes, Val};
use crate::opcode::Op;
use crate::types::Ty;
use spirvify_target::Scalar;

impl Op {
    /// The op that gives the same result with its operands exchanged.
    pub(crate) fn mirrored(self) -> Option<Self> {
        use Op::*;
        Some(match self {
            IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | IEqual | INotEqual | SMin | SMax | UMin | UMax => self,
            LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual => self,
            SLessThan => SGreaterThan,
            SGreaterThan => SLessThan,
            SLessThanEqual => SGreaterThanEqual,
            SGreaterThanEqual => SLessThanEqual,
            ULessThan => UGreaterThan,
            UGreaterThan => ULessThan,
            ULessThanEqual => UGreaterThanEqual,
            UGreaterThanEqual => ULessThanEqual,
            _ => return None,
        })
    }
}

/// `left op right`, if it needs no instruction. `right` is a constant.
pub(crate) fn binary<'b>(op: Op, ty: Ty, left: Val<'b>, right: Val<'b>) -> Option<Val<'b>> {
    use Op::*;
    let scalar = left.scalar();
    if let (Some(a), Some(b)) = (left.uniform_bits(), right.uniform_bits()) {
        return Some(left.b.uniform(ty, evaluate(op, scalar, a, b)?));
    }
    if let Some(lefts) = left.constant_lanes() {
        let pairs = lefts.into_iter().zip(right.constant_lanes()?);
        let lanes: Lanes = pairs.map(|(a, b)| evaluate(op, scalar, a, b)).collect::<Option<_>>()?;
        return Some(left.b.constant(ty, &lanes));
    }
    let bits = right.uniform_bits()?;
    let all_ones = bits == scalar.mask();
    match (op, bits) {
        (IAdd | ISub | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual, 0) => Some(left),
        (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, 0) | (IMul | SDiv | UDiv, 1) => Some(left),
        (IMul | BitwiseAnd | LogicalAnd, 0) => Some(right),
        (BitwiseAnd | LogicalAnd | LogicalEqual, _) if all_ones => Some(left),
        (BitwiseOr | LogicalOr, _) if all_ones => Some(right),
        (UMod | SRem, 1) | (ULessThan, 0) => Some(left.b.uniform(ty, 0)),
        _ => None,
    }
}

pub(crate) fn unary(op: Op, ty: Ty, operand: Val<'_>) -> Option<Val<'_>> {
    let scalar = operand.scalar();
    let evaluate = |bits: u64| match op {
        Op::Not | Op::LogicalNot => Some(!bits),
        Op::SNegate => Some(bits.wrapping_neg()),
        Op::SAbs => Some(scalar.sign_extend(bits).unsigned_abs()),
        Op::SConvert => Some(scalar.sign_extend(bits) as u64),
        Op::UConvert => Some(bits),
        Op::Bitcast if ty.lanes() == operand.lanes() => Some(bits),
        _ => None,
    };
    let lanes: Lanes = operand.constant_lanes()?.into_iter().map(evaluate).collect::<Option<_>>()?;
    Some(operand.b.constant(ty, &lanes))
}

/// One lane; `None` where the result is undefined or the op is not one on integers.
fn evaluate(op: Op, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    use Op::*;
    let (signed_a, signed_b) = (scalar.sign_extend(a), scalar.sign_extend(b));
    let shift = (b < scalar.width().into()).then_some(b);
    Some(match op {
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        UDiv => a.checked_div(b)?,
        UMod => a.checked_rem(b)?,
        SDiv => signed_a.checked_div(signed_b)? as u64,
        SRem => signed_a.checked_rem(signed_b)? as u64,
        BitwiseAnd | LogicalAnd => a & b,
        BitwiseOr | LogicalOr => a | b,
        BitwiseXor | LogicalNotEqual => a ^ b,
        ShiftLeftLogical => a << shift?,
        ShiftRightLogical => a >> shift?,
        ShiftRightArithmetic => (signed_a >> shift?) as u64,
        SMin => signed_a.min(signed_b) as u64,
        SMax => signed_a.max(signed_b) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        IEqual | LogicalEqual => (a == b).into(),
        INotEqual => (a != b).into(),
        SLessThan => (signed_a < signed_b).into(),
        SLessThanEqual => (signed_a <= signed_b).into(),
        ULessThan => (a < b).into(),
        ULessThanEqual => (a <= b).into(),
        SGreaterThan | SGreaterThanEqual | UGreaterThan | UGreaterThanEqual => evaluate(op.mirrored()?, scalar, b, a)?,
        _ => return None,
    })
}
