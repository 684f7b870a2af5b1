//! Finite numbers as an integer times a power of two, and their rounding back to a float's bits.
//!
//! ```text
//! unpack 1.5                =>   0x18000000000000 * 2^-52
//! round (2^53 + 3) * 2^0    =>   2^53 + 4, since a tie goes to the even neighbour
//! ```
//!
//! A step that drops bits sets the lowest bit that it keeps if any of them was set. That *sticky bit* tells a
//! tie from a number beside one, which is all that rounding needs, as long as it lies two places below the last digit.

use super::double::Double;
use crate::numbers::limbs::arithmetic::{Limbs, add, less, one_if, select, union};
use crate::numbers::limbs::shift;
use crate::numbers::num::Extension;
use crate::numbers::words::bit_length;
use spirvify_ir::{Val, Vals};
use spirvify_types::FloatFormat;

/// The exponent of a normalized zero: far below that of any product of two other numbers.
const EXPONENT_OF_ZERO: i32 = -10_000;

/// The number `±significand * 2^exponent`.
#[derive(Clone)]
pub struct Unpacked<'b> {
    pub is_negative: Val<'b>,
    /// Two or more limbs, low one first.
    pub significand: Vals<'b>,
    pub exponent: Val<'b>,
}

impl<'b> Unpacked<'b> {
    /// The significand has up to 53 bits. An infinity or a NaN gives some large number.
    pub fn of(x: Double<'b>) -> Self {
        // A normal number has a leading one that is not stored. A subnormal one has none, and the
        // exponent of the smallest normal number.
        let field = x.abs().high >> 20;
        let high = (x.high & 0xf_ffff) | (field.min(1) << 20);
        Self {
            is_negative: x.is_negative(),
            significand: [x.low, high].into(),
            exponent: field.max(1) - (1023 + 52),
        }
    }

    pub fn is_zero(&self) -> Val<'b> {
        union(&self.significand).equals(0)
    }

    /// The same number with its significand moved left, for which that must have room.
    pub fn shifted_left(&self, amount: Val<'b>) -> Self {
        Self {
            is_negative: self.is_negative,
            significand: shift::left(&self.significand, amount),
            exponent: self.exponent - amount,
        }
    }

    /// The same number with a significand of exactly `length` bits, unless it is zero.
    pub fn normalized(&self, length: usize) -> Self {
        let own = bit_length(&self.significand);
        let mut result = self.shifted_left(own.literal(length) - own);
        result.exponent = result.exponent.except(own.equals(0), EXPONENT_OF_ZERO);
        result
    }

    pub fn except(&self, condition: Val<'b>, replacement: &Self) -> Self {
        Self {
            is_negative: self.is_negative.except(condition, replacement.is_negative),
            significand: select(condition, &replacement.significand, &self.significand),
            exponent: self.exponent.except(condition, replacement.exponent),
        }
    }

    /// The nearest f64, ties to even.
    pub fn rounded(&self) -> Double<'b> {
        Double::from_limbs(&self.magnitude_in(FloatFormat::F64)).with_sign(self.is_negative)
    }

    /// The bits of the nearest f32 or f64 without its sign, as two limbs.
    pub fn magnitude_in(&self, format: FloatFormat) -> Vals<'b> {
        let layout = format.layout();
        let constant = |value: i32| self.exponent.literal(value);
        let (zero, digits) = (constant(0), layout.fraction + 1);

        // Move the leading one to the top, and keep the 64 bits from there.
        let length = 32 * self.significand.len();
        let normal = self.normalized(length);
        let (dropped, top) = normal.significand.split_at(length / 32 - 2);
        let top = with_sticky_bit(top, dropped);

        // A number below the normal range has the lowest exponent, and fewer digits. That is rare, so it has
        // a branch, which also keeps short the blocks that a driver gets by inlining.
        let (b, field) = (zero.b, normal.exponent + (length as i32 - 1 + layout.bias));
        let as_subnormal = || b.bundle(&sticky_shift_right(&top, constant(1) - field));
        let top = b
            .choose_or(field.less(1), as_subnormal, b.bundle(&top))
            .parts();

        // Round up if the rest is over half of the last digit. An odd last digit tips a tie over.
        let kept = shift::right(&top, constant(64 - digits), Extension::Zero);
        let rest = shift::left(&top, constant(digits));
        let half = [zero, constant(i32::MIN)];
        let rounds_up = less(&half, &[rest[0] | (kept[0] & 1), rest[1]], false);
        let kept = add(&kept, &[one_if(rounds_up), zero]);

        // The leading one adds 1 to the exponent's field. A carry out of the digits adds another,
        // which is right also from the subnormals to the normals, and from those to infinity.
        let as_field = |field: Val<'b>| shift::left(&[field, zero], constant(layout.fraction));
        let bits = add(&kept, &as_field(field.max(1) - 1));
        let infinite_field = constant(2 * layout.bias + 1);
        select(
            field.at_least(infinite_field),
            &as_field(infinite_field),
            &bits,
        )
    }
}

/// `kept`, with its lowest bit set unless `dropped` is all zeros.
pub fn with_sticky_bit<'b>(kept: Limbs<'_, 'b>, dropped: Limbs<'_, 'b>) -> Vals<'b> {
    let mut result = Vals::from(kept);
    if !dropped.is_empty() {
        result[0] = result[0] | union(dropped).unsigned_min(1);
    }
    result
}

/// A shift by any amount that is not negative.
pub fn sticky_shift_right<'b>(limbs: Limbs<'_, 'b>, amount: Val<'b>) -> Vals<'b> {
    // The longest shift leaves only the sticky bit, as any longer one would.
    let last = 32 * limbs.len() - 1;
    let amount = amount.min(last);
    let kept = shift::right(limbs, amount, Extension::Zero);
    // The dropped bits are those that a shift the other way keeps. It is in two steps, since it may be by all bits.
    let doubled = shift::left(limbs, amount.literal(1));
    with_sticky_bit(&kept, &shift::left(&doubled, amount ^ last))
}
