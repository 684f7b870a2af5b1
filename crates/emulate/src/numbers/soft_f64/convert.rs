//! Conversions between f64 and f32, or integers of up to 64 bits. The other types go through these.
//!
//! ```text
//! from the integer -3   =>   round(-3 * 2^0)
//! 2.75 to an integer    =>   0x16000000000000 >> 51 = 2
//! ```

use super::double::{Double, INFINITY, NAN, ONE, SIGN};
use super::unpacked::Unpacked;
use crate::numbers::limbs::arithmetic::{Limbs, is_negative, negated_if, select, zeros_like};
use crate::numbers::limbs::shift;
use crate::numbers::num::Extension;
use spirvify_ir::{Val, Vals};
use spirvify_types::FloatFormat;

const SINGLE_INFINITY: u32 = f32::INFINITY.to_bits();
const SINGLE_NAN: u32 = 0x7fc0_0000;

pub fn from_signed<'b>(limbs: Limbs<'_, 'b>) -> Double<'b> {
    let is_negative = is_negative(limbs);
    from_unsigned(&negated_if(is_negative, limbs)).with_sign(is_negative)
}

pub fn from_unsigned<'b>(limbs: Limbs<'_, 'b>) -> Double<'b> {
    let number = Unpacked {
        is_negative: limbs[0].b.boolean(false),
        significand: limbs.into(),
        exponent: limbs[0].literal(0),
    };
    number.rounded()
}

/// Two limbs, rounded towards zero, for a signed or an unsigned integer. One that does not fit gives any bits.
pub fn to_integer(x: Double<'_>) -> Vals<'_> {
    // With the digits at the top of 64 bits, each number that fits needs a shift to the right.
    let number = Unpacked::of(x).shifted_left(x.low.literal(11));
    let size = shift::right(&number.significand, -number.exponent, Extension::Zero);
    let size = select(x.abs().high.less(ONE), &zeros_like(&size), &size);
    negated_if(number.is_negative, &size)
}

/// From the bits of an f32. It is exact, also for a subnormal one.
pub fn from_single(bits: Val<'_>) -> Double<'_> {
    let (size, zero) = (bits & !SIGN, bits.literal(0));
    let field = size >> 23;
    let number = Unpacked {
        is_negative: bits.less(0),
        significand: [(bits & 0x7f_ffff) | (field.min(1) << 23), zero].into(),
        exponent: field.max(1) - (127 + 23),
    };

    // Each f32 is a normal f64, whose leading one adds 1 to the exponent's field.
    let normal = number.normalized(53);
    let field = (normal.exponent + (1023 + 52 - 1)).max(0);
    let finite = Double {
        low: normal.significand[0],
        high: normal.significand[1] + (field << 20),
    };
    finite
        .except(size.equals(SINGLE_INFINITY), finite.literal(INFINITY))
        .except(size.greater(SINGLE_INFINITY), finite.literal(NAN))
        .with_sign(number.is_negative)
}

/// The bits of the nearest f32.
pub fn to_single(x: Double<'_>) -> Val<'_> {
    // An infinity unpacks to a number that overflows.
    let size = Unpacked::of(x).magnitude_in(FloatFormat::F32)[0];
    size.except(x.is_nan(), SINGLE_NAN) | (x.high & SIGN)
}
