//! Integer and boolean instructions whose result is known without running them.
//!
//! ```text
//! IAdd 2, 3   =>   5          IMul x, 1         =>   x
//! UDiv 2, 0   stays           BitwiseAnd x, 0   =>   0
//! ```

use crate::builder::{Lanes, Val};
use crate::opcode::Op;
use crate::types::Ty;
use spirvify_target::Scalar;

impl Op {
    /// The op that gives the same result with its operands exchanged.
    pub(crate) fn mirrored(self) -> Option<Self> {
        use Op::*;
        Some(match self {
            IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | IEqual | INotEqual | SMin
            | SMax | UMin | UMax => self,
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

    // Two constants: one evaluation serves all lanes if they are alike, as most are.
    if let (Some(a), Some(b)) = (left.uniform_bits(), right.uniform_bits()) {
        return Some(left.b.uniform(ty, evaluate(op, scalar, a, b)?));
    }
    if let Some(lefts) = left.constant_lanes() {
        let pairs = lefts.into_iter().zip(right.constant_lanes()?);
        let lanes: Lanes = pairs
            .map(|(a, b)| evaluate(op, scalar, a, b))
            .collect::<Option<_>>()?;
        return Some(left.b.constant(ty, &lanes));
    }

    // One constant: it may be the op's identity, or decide the result alone.
    let bits = right.uniform_bits()?;
    let all_ones = bits == scalar.mask();
    match (op, bits) {
        (IAdd | ISub | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual, 0) => Some(left),
        (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, 0)
        | (IMul | SDiv | UDiv, 1) => Some(left),
        (IMul | BitwiseAnd | LogicalAnd, 0) => Some(right),
        (BitwiseAnd | LogicalAnd | LogicalEqual, _) if all_ones => Some(left),
        (BitwiseOr | LogicalOr, _) if all_ones => Some(right),
        (UMod | SRem, 1) | (ULessThan, 0) => Some(left.b.uniform(ty, 0)),
        _ => None,
    }
}

/// `op operand` as a constant of type `ty`, if the operand is one.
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
    let lanes: Lanes = operand
        .constant_lanes()?
        .into_iter()
        .map(evaluate)
        .collect::<Option<_>>()?;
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
        SGreaterThan | SGreaterThanEqual | UGreaterThan | UGreaterThanEqual => {
            evaluate(op.mirrored()?, scalar, b, a)?
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{BINARY_OPS, COMPARISONS, INTEGERS, build, module, random_bits};
    use crate::{Op, Scalar, Ty, interpret};

    #[test]
    fn folding_gives_what_the_instruction_would() {
        let (module, mut random) = (module("full"), fastrand::Rng::with_seed(1));
        let logical = [
            Op::LogicalAnd,
            Op::LogicalOr,
            Op::LogicalEqual,
            Op::LogicalNotEqual,
        ];
        let ops = [&BINARY_OPS[..], &COMPARISONS, &logical].concat();
        let mut folded = 0;
        for _ in 0..20_000 {
            let op = ops[random.usize(..ops.len())];
            let scalar = if logical.contains(&op) {
                Scalar::Bool
            } else {
                INTEGERS[random.usize(..4)]
            };
            let ty = Ty::number(scalar, random.usize(1..=2));
            let bits: Vec<u64> = (0..2 * ty.lanes())
                .map(|_| random_bits(&mut random, scalar))
                .collect();
            let (left_bits, right_bits) = bits.split_at(ty.lanes());

            // The same op, with each choice of which operands are constants.
            let mut run = |left_is_known: bool, right_is_known: bool| {
                let function = build(&module, &[ty, ty], |b, x| {
                    let left = if left_is_known {
                        b.constant(ty, left_bits)
                    } else {
                        x[0]
                    };
                    let right = if right_is_known {
                        b.constant(ty, right_bits)
                    } else {
                        x[1]
                    };
                    let result = if COMPARISONS.contains(&op) {
                        left.compare(op, right)
                    } else {
                        left.binary(op, right)
                    };
                    folded += usize::from(result.is_constant());
                    result
                });
                interpret(&module, &function, &bits)
            };
            // An undefined result may fold to anything.
            let Ok(expected) = run(false, false) else {
                continue;
            };
            for (left, right) in [(true, true), (true, false), (false, true)] {
                assert_eq!(
                    run(left, right).as_ref(),
                    Ok(&expected),
                    "{op:?} {scalar} {bits:x?} {left} {right}"
                );
            }
        }
        assert!(folded > 15_000, "only {folded} folded");
    }

    #[test]
    fn unary_ops_and_conversions_fold_to_what_they_compute() {
        let (module, mut random) = (module("full"), fastrand::Rng::with_seed(2));
        for _ in 0..2000 {
            let (from, to) = (INTEGERS[random.usize(..4)], INTEGERS[random.usize(..4)]);
            let ops = if from == to {
                &[Op::Not, Op::SNegate, Op::SAbs][..]
            } else {
                &[Op::SConvert, Op::UConvert]
            };
            let (op, ty, bits) = (
                ops[random.usize(..ops.len())],
                Ty::number(from, 1),
                random_bits(&mut random, from),
            );
            let mut folded = None;
            let function = build(&module, &[ty], |b, x| {
                folded = b.uniform(ty, bits).convert(op, to).uniform_bits();
                x[0].convert(op, to)
            });
            assert_eq!(
                interpret(&module, &function, &[bits]),
                Ok(vec![folded.unwrap()]),
                "{op:?} {from} {bits:#x}"
            );
        }
    }
}
