//! A driver that takes the liberties with floats that Vulkan allows.
//!
//! ```text
//! FMul 2^-130, 4.0        =>   0.0             a subnormal operand or result is flushed
//! ConvertUToF 2^24 + 3    =>   2^24 + 2        a conversion rounds toward zero
//! FDiv 2^127, 2^127       =>   0.0             the divisor's reciprocal is flushed
//! Exp NaN                 =>   infinity
//! ConvertFToS 2^40        =>   an error, even if nothing uses the result
//! ```

use super::program::Word;
use super::scalar::{self, decode, encode};
use crate::opcode::Op::{self, *};
use spirvify_target::{Flavor, Scalar};

/// As [`scalar::evaluate`]. The error is for undefined behaviour.
pub(super) fn evaluate(
    op: Op,
    from: Scalar,
    to: Scalar,
    operands: [Word; 3],
    flavor: &Flavor,
) -> Result<Word, &'static str> {
    // Choices and bit casts, which are shifts here, only move bits.
    let computes_floats = from.is_float() || matches!(op, ConvertSToF | ConvertUToF);
    if op == Select || !computes_floats {
        return Ok(scalar::evaluate(op, from, to, operands, flavor));
    }
    let operands = operands.map(|word| word.map(|bits| flushed(from, bits)));
    let result = scalar::evaluate(op, from, to, operands, flavor);
    let (Some(result), [Some(a), Some(b), _]) = (result, operands) else {
        return match op {
            ConvertFToS | ConvertFToU => Err("a float is out of an integer's range"),
            _ => Ok(result),
        };
    };

    let size = || decode(to, result).abs();
    let result = match op {
        // Neighbouring floats have neighbouring bits, so one less is the next toward zero.
        FConvert if size() > decode(from, a).abs() => result - 1,
        ConvertUToF if size() as u128 > a.into() => result - 1,
        ConvertSToF if size() as u128 > from.sign_extend(a).unsigned_abs().into() => result - 1,
        FDiv if is_reciprocal_flushed(from, b) => {
            encode(to, decode(from, a) * 0_f64.copysign(decode(from, b)))
        }
        Exp | Exp2 if decode(from, a).is_nan() => encode(to, f64::INFINITY),
        _ => result,
    };
    Ok(Some(flushed(to, result)))
}

fn smallest_normal(float: Scalar) -> f64 {
    match float {
        Scalar::F16 => 2_f64.powi(-14),
        Scalar::F32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    }
}

fn is_reciprocal_flushed(float: Scalar, bits: u64) -> bool {
    decode(float, bits).abs() > smallest_normal(float).recip()
}

/// A subnormal float becomes the zero of its sign.
fn flushed(scalar: Scalar, bits: u64) -> u64 {
    if scalar.is_float() && decode(scalar, bits).abs() < smallest_normal(scalar) {
        bits & (1 << (scalar.width() - 1))
    } else {
        bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Scalar::{F16, F32, I32};

    fn run(op: Op, from: Scalar, to: Scalar, a: u64, b: u64) -> Result<Word, &'static str> {
        evaluate(op, from, to, [Some(a), Some(b), Some(0)], &Flavor::VULKAN)
    }

    #[test]
    fn each_liberty_is_taken() {
        let single = |value: f64| encode(F32, value);
        let (huge, nan) = (single(2e38), single(f64::NAN));
        for (op, from, to, a, b, expected) in [
            (FMul, F32, F32, single(1e-39), single(1e9), 0.0),
            (FMul, F32, F32, single(1e-30), single(1e-9), 0.0),
            (FDiv, F32, F32, huge, huge, 0.0),
            (ConvertUToF, I32, F32, 16_777_219, 0, 16_777_218.0),
            (FConvert, F32, F16, single(-1e9), 0, -65504.0),
            (Exp, F32, F32, nan, 0, f64::INFINITY),
        ] {
            assert_eq!(
                run(op, from, to, a, b),
                Ok(Some(encode(to, expected))),
                "{op:?}"
            );
        }
        assert!(run(ConvertFToS, F32, I32, nan, 0).is_err());
    }
}
