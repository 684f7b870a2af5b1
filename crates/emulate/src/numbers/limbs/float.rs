//! Conversions between limbs and f32 or f64.
//!
//! ```text
//! limbs to float   shift the leading one to the top, round the top words, convert them, scale by the shift
//! float to limbs   high = Floor(x / 2^32);  low = x - high * 2^32
//! ```

use super::arithmetic::{is_negative, negated_if, one_if, union};
use super::shift;
use crate::numbers::conversion::shift_right_to_even;
use crate::numbers::float_bits::FloatBits;
use crate::numbers::words::bit_length;
use spirvify_ir::{Op, Scalar, Val};

const WORD: f64 = (1_u64 << 32) as f64;

/// Rounds once, to nearest even.
pub fn to_float(limbs: Val<'_>, signed: bool, to: Scalar) -> Val<'_> {
    let limbs = limbs.parts();
    if !signed {
        return unsigned_to_float(&limbs, to);
    }
    let sign = is_negative(&limbs);
    unsigned_to_float(&negated_if(sign, &limbs), to).negated_if(sign)
}

fn unsigned_to_float<'b>(limbs: &[Val<'b>], to: Scalar) -> Val<'b> {
    // With the leading one at the top, the same words always hold the digits that count.
    let length = bit_length(limbs);
    let mut normalized = shift::left(limbs, length.literal(32 * limbs.len()) - length);
    let first_kept = limbs.len() - to.width() as usize / 32;
    if first_kept > 0 {
        // The lowest kept bit is far below the last digit, and stands for all that is dropped.
        normalized[first_kept] =
            normalized[first_kept] | one_if(union(&normalized[..first_kept]).differs(0));
    }
    // The rounding is done on the integer, so that the conversions, the sum and the scaling are exact.
    let float = |word: Val<'b>| word.convert(Op::ConvertUToF, to);
    let spare = if to == Scalar::F64 { 64 - 53 } else { 32 - 24 };
    let lowest = normalized[first_kept];
    let mut digits = float(shift_right_to_even(lowest, lowest.literal(spare)));
    if to == Scalar::F64 {
        digits = float(normalized[first_kept + 1]).mul_add(2_f64.powi(32 - spare), digits);
    }
    let exponent = length - digits.digits();
    if 32 * limbs.len() as i32 <= digits.largest_exponent() {
        return digits * digits.power_of_two(exponent);
    }
    digits.scaled(exponent.min(digits.largest_exponent()))
}

/// Rounds towards zero. Each step is exact, because it only takes away leading digits.
pub fn from_float(float: Val<'_>, signed: bool, count: usize) -> Val<'_> {
    let mut rest = float.abs();
    let mut limbs = smallvec::from_elem(float.b.integer(float.ty().of(Scalar::I32), 0), count);
    for position in (1..count.min(float.largest_exponent() as usize / 32 + 1)).rev() {
        let weight = WORD.powi(position as i32);
        let digit = (rest * weight.recip()).unary(Op::Floor);
        limbs[position] = digit.convert(Op::ConvertFToU, Scalar::I32);
        rest = digit.mul_add(-weight, rest);
    }
    limbs[0] = rest.convert(Op::ConvertFToU, Scalar::I32);
    float.b.bundle(&if signed {
        negated_if(float.less(0.0), &limbs)
    } else {
        limbs
    })
}
