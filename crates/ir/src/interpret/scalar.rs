//! What each op gives for one lane. The folder is tested against this, so the two share no code.

use super::program::Word;
use crate::opcode::Op::{self, *};
use spirvify_target::{Flavor, Scalar};
use spirvify_types::FloatFormat;
use std::f64::consts::FRAC_2_SQRT_PI;

/// The extended multiplications give their high half.
#[inline(always)]
pub(super) fn evaluate(
    op: Op,
    from: Scalar,
    to: Scalar,
    operands: [Word; 3],
    flavor: &Flavor,
) -> Word {
    let bits = match (op, operands) {
        (Select, [condition, if_true, if_false]) => {
            return if condition? != 0 { if_true } else { if_false };
        }
        (_, [Some(a), Some(b), Some(c)]) if from.is_float() => float(op, from, to, [a, b, c])?,
        (_, [Some(a), Some(b), _]) if !from.is_float() => integer(op, from, to, a, b, flavor)?,
        // One operand can decide these, whatever the other is.
        (BitwiseAnd | LogicalAnd, [a, b, _]) if a.or(b) == Some(0) => 0,
        (BitwiseOr | LogicalOr, [a, b, _]) if a.or(b) == Some(from.mask()) => u64::MAX,
        _ => return None,
    };
    Some(bits & to.mask())
}

#[inline(always)]
fn integer(op: Op, from: Scalar, to: Scalar, a: u64, b: u64, flavor: &Flavor) -> Word {
    let (width, signed_a, signed_b) = (from.width(), from.sign_extend(a), from.sign_extend(b));
    Some(match op {
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        UMulExtended => ((u128::from(a) * u128::from(b)) >> width) as u64,
        SMulExtended => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        SNegate => a.wrapping_neg(),
        SAbs => signed_a.unsigned_abs(),

        UDiv | UMod | SDiv | SRem if b == 0 => return None,
        SDiv | SRem if a == 1 << (width - 1) && signed_b == -1 => return None,
        SRem if (signed_a < 0 || signed_b < 0) && !flavor.has_signed_remainder => return None,
        UDiv => a / b,
        UMod => a % b,
        SDiv => (signed_a / signed_b) as u64,
        SRem => (signed_a % signed_b) as u64,

        BitwiseAnd | LogicalAnd => a & b,
        BitwiseOr | LogicalOr => a | b,
        BitwiseXor => a ^ b,
        Not | LogicalNot => !a,
        BitCount => a.count_ones().into(),
        FindUMsb => a.checked_ilog2().map_or(u64::MAX, u64::from),
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic if b >= u64::from(width) => {
            return None;
        }
        ShiftLeftLogical => a << b,
        ShiftRightLogical => a >> b,
        ShiftRightArithmetic => (signed_a >> b) as u64,

        SMin => signed_a.min(signed_b) as u64,
        SMax => signed_a.max(signed_b) as u64,
        UMin => a.min(b),
        UMax => a.max(b),
        IEqual | LogicalEqual => (a == b).into(),
        INotEqual | LogicalNotEqual => (a != b).into(),
        SLessThan => (signed_a < signed_b).into(),
        SLessThanEqual => (signed_a <= signed_b).into(),
        SGreaterThan => (signed_a > signed_b).into(),
        SGreaterThanEqual => (signed_a >= signed_b).into(),
        ULessThan => (a < b).into(),
        ULessThanEqual => (a <= b).into(),
        UGreaterThan => (a > b).into(),
        UGreaterThanEqual => (a >= b).into(),

        SConvert => signed_a as u64,
        UConvert => a,
        // Through f64 these would round twice. An f16 overflows before an f64 needs to round.
        ConvertSToF if to == Scalar::F32 => (signed_a as f32).to_bits().into(),
        ConvertUToF if to == Scalar::F32 => (a as f32).to_bits().into(),
        ConvertSToF => encode(to, signed_a as f64),
        ConvertUToF => encode(to, a as f64),
        _ => unreachable!("{op:?} takes no integers"),
    })
}

/// Computes in f64, which has so many more digits than the other two types that rounding again does no harm.
fn float(op: Op, from: Scalar, to: Scalar, bits: [u64; 3]) -> Word {
    let (a, b, sign) = (
        decode(from, bits[0]),
        decode(from, bits[1]),
        1 << (from.width() - 1),
    );
    let test = |holds: bool| Some(u64::from(holds));
    let is_unordered = a.is_nan() || b.is_nan();
    let value = match op {
        FAdd => a + b,
        FSub => a - b,
        FMul => a * b,
        FDiv => a / b,
        FRem => a % b,
        Fma if from == Scalar::F32 => (a as f32)
            .mul_add(b as f32, f32::from_bits(bits[2] as u32))
            .into(),
        Fma => a.mul_add(b, decode(from, bits[2])),
        FMin => a.min(b),
        FMax => a.max(b),
        FNegate => return Some(bits[0] ^ sign),
        FAbs => return Some(bits[0] & !sign),
        Floor => a.floor(),
        Ceil => a.ceil(),
        RoundEven => a.round_ties_even(),

        FConvert => a,
        ConvertFToS => {
            let limit = (1_u64 << (to.width() - 1)) as f64;
            return (-limit..limit)
                .contains(&a.trunc())
                .then_some(a as i64 as u64);
        }
        ConvertFToU => {
            return (0.0..(1_u128 << to.width()) as f64)
                .contains(&a.trunc())
                .then_some(a as u64);
        }

        IsNan => return test(a.is_nan()),
        IsInf => return test(a.is_infinite()),
        FOrdEqual => return test(a == b),
        FOrdNotEqual => return test(a != b && !is_unordered),
        FOrdLessThan => return test(a < b),
        FOrdLessThanEqual => return test(a <= b),
        FOrdGreaterThan => return test(a > b),
        FOrdGreaterThanEqual => return test(a >= b),
        FUnordEqual => return test(a == b || is_unordered),
        FUnordNotEqual => return test(a != b),
        FUnordLessThan => return test(a < b || is_unordered),
        FUnordLessThanEqual => return test(a <= b || is_unordered),
        FUnordGreaterThan => return test(a > b || is_unordered),
        FUnordGreaterThanEqual => return test(a >= b || is_unordered),

        // The host's functions stand in for the device's, whose last digits are the driver's choice.
        Sqrt => a.sqrt(),
        InverseSqrt => a.sqrt().recip(),
        Exp => a.exp(),
        Exp2 => a.exp2(),
        Log => a.ln(),
        Log2 => a.log2(),
        Pow => a.powf(b),
        Sin => a.sin(),
        Cos => a.cos(),
        Tan => a.tan(),
        Asin => a.asin(),
        Acos => a.acos(),
        Atan => a.atan(),
        Atan2 => a.atan2(b),
        Sinh => a.sinh(),
        Cosh => a.cosh(),
        Tanh => a.tanh(),
        Asinh => a.asinh(),
        Acosh => a.acosh(),
        Atanh => a.atanh(),
        Erf => erf(a),
        _ => unreachable!("{op:?} takes no floats"),
    };
    Some(encode(to, value))
}

/// The series `2 / sqrt(pi) e^(-x^2) sum(2^n x^(2n + 1) / (2n + 1)!!)`, in which nothing cancels.
fn erf(x: f64) -> f64 {
    if x.abs() > 6.0 {
        return x.signum();
    }
    let (mut sum, mut term) = (x, x);
    for n in 1..200 {
        term *= 2.0 * x * x / f64::from(2 * n + 1);
        sum += term;
    }
    FRAC_2_SQRT_PI * (-x * x).exp() * sum
}

#[inline(always)]
pub(super) fn decode(scalar: Scalar, bits: u64) -> f64 {
    match scalar {
        Scalar::F16 => FloatFormat::F16.decode(bits),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

#[inline(always)]
pub(super) fn encode(scalar: Scalar, value: f64) -> u64 {
    match scalar {
        Scalar::F16 => FloatFormat::F16.encode(value),
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}
