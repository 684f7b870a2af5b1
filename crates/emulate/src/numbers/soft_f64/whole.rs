//! Rounding to a whole number, on the bits: add to the fraction's bits, and then clear them.
//!
//! ```text
//! ceil 2.25   =>   10.01 + 0.11…1 = 11.00…   =>   11.0 = 3
//! ```

use super::double::{Double, HALF, ONE, ZERO};
use super::unpacked::Unpacked;
use crate::numbers::limbs::arithmetic::{add, one_if, select, subtract, zeros_like};
use crate::numbers::limbs::shift;
use crate::numbers::num::Extension;
use spirvify_ir::{Val, Vals};

pub fn floor(x: Double<'_>) -> Double<'_> {
    directed(x, x.is_negative())
}

pub fn ceil(x: Double<'_>) -> Double<'_> {
    directed(x, !x.is_negative())
}

fn directed<'b>(x: Double<'b>, away_from_zero: Val<'b>) -> Double<'b> {
    // Adding all ones carries out of any fraction but zero.
    let mask = fraction_mask(x);
    let increment = select(away_from_zero, &mask, &zeros_like(&mask));
    rounded(x, &mask, &increment, away_from_zero & !x.is_zero())
}

pub fn half_to_even(x: Double<'_>) -> Double<'_> {
    // Just under a half, plus one after an odd digit, carries exactly when ties go to even.
    let (mask, zero) = (fraction_mask(x), x.low.literal(0));
    let whole_part = shift::right(
        &Unpacked::of(x).significand,
        fraction_length(x),
        Extension::Zero,
    );
    let is_odd = (whole_part[0] & mask[0]).low_bit();
    let under_half = shift::right(&mask, zero.literal(1), Extension::Zero);
    let increment = add(&under_half, &[one_if(is_odd), zero]);
    rounded(x, &mask, &increment, x.rank().greater(HALF))
}

/// How many of the stored bits lie after the point. That is none for an infinity or a NaN.
fn fraction_length(x: Double<'_>) -> Val<'_> {
    (-Unpacked::of(x).exponent).max(0).min(52)
}

fn fraction_mask(x: Double<'_>) -> Vals<'_> {
    let one = [x.low.literal(1), x.low.literal(0)];
    subtract(&shift::left(&one, fraction_length(x)), &one)
}

/// A number below 1 has no stored bit before the point, so `small_gives_one` decides for it.
fn rounded<'b>(
    x: Double<'b>,
    mask: &[Val<'b>],
    increment: &[Val<'b>],
    small_gives_one: Val<'b>,
) -> Double<'b> {
    // A carry out of the stored digits raises the exponent, as it should.
    let raised = add(&x.limbs(), increment);
    let whole = Double::from_limbs(&[raised[0] & !mask[0], raised[1] & !mask[1]]);
    let small = x.literal(ZERO).except(small_gives_one, x.literal(ONE));
    whole.except(x.abs().high.less(ONE), small.with_sign(x.is_negative()))
}
