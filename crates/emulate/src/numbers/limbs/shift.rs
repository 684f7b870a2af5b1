//! Shifts of limbs: first by whole limbs, then by the bits that remain.
//!
//! ```text
//! [a0, a1, a2] << 40   =>   by one limb   [0, a0, a1]
//!                           by 8 bits     [0, a0 << 8, (a1 << 8) | (a0 >> 24)]
//! ```

use super::arithmetic::{Limbs, select};
use crate::numbers::num::Extension;
use spirvify_ir::{Val, Vals};

pub fn left<'b>(limbs: Limbs<'_, 'b>, amount: Val<'b>) -> Vals<'b> {
    let (bits, zero) = (amount & 31, amount.literal(0));
    // With the high limb first, a move to the left drops limbs as one to the right does.
    let high_first: Vals = limbs.iter().rev().copied().collect();
    let moved = drop_limbs(high_first, amount, zero);
    let mut result = Vals::new();
    for limb in (0..moved.len()).rev() {
        let own = shifted(moved[limb], |word| word << bits);
        let from_below = moved
            .get(limb + 1)
            .map_or(zero, |&next| spill(next, bits, |word, by| word >> by));
        result.push(own | from_below);
    }
    result
}

pub fn right<'b>(limbs: Limbs<'_, 'b>, amount: Val<'b>, extension: Extension) -> Vals<'b> {
    let (bits, top, signed) = (amount & 31, limbs.len() - 1, extension == Extension::Sign);
    let fill = if signed {
        limbs[top].shift_right_signed(31)
    } else {
        amount.literal(0)
    };
    let moved = drop_limbs(limbs.into(), amount, fill);
    let limb = |limb: usize| match moved.get(limb + 1) {
        Some(&next) => {
            shifted(moved[limb], |word| word >> bits) | spill(next, bits, |word, by| word << by)
        }
        None if signed => moved[top].shift_right_signed(bits),
        None => shifted(moved[top], |word| word >> bits),
    };
    (0..=top).map(limb).collect()
}

/// Drops the first `amount / 32` limbs and appends as many of `fill`, one bit of the amount at a time.
fn drop_limbs<'b>(mut limbs: Vals<'b>, amount: Val<'b>, fill: Val<'b>) -> Vals<'b> {
    // With the long steps first, a caller that needs only a few limbs pays for few selects.
    for step in (0..=(limbs.len() - 1).ilog2())
        .rev()
        .map(|bit| 1_usize << bit)
    {
        let moved: Vals = (0..limbs.len())
            .map(|limb| limbs.get(limb + step).copied().unwrap_or(fill))
            .collect();
        limbs = select((amount & (32 * step)).differs(0), &moved, &limbs);
    }
    limbs
}

/// What a limb passes to its neighbour: `word` shifted by `32 - bits`, which SPIR-V leaves undefined at 32.
fn spill<'b>(word: Val<'b>, bits: Val<'b>, shift: fn(Val<'b>, Val<'b>) -> Val<'b>) -> Val<'b> {
    shifted(word, |word| match bits.uniform_bits() {
        Some(0) => word.literal(0),
        Some(known) => shift(word, word.literal(32 - known)),
        // `bits ^ 31` is `31 - bits`, so neither of the two shifts reaches 32.
        None => shift(shift(word, word.literal(1)), bits ^ 31),
    })
}

/// A zero needs no shift, which the folder does not see when the amount is unknown.
fn shifted<'b>(word: Val<'b>, shift: impl FnOnce(Val<'b>) -> Val<'b>) -> Val<'b> {
    if word.uniform_bits() == Some(0) {
        word
    } else {
        shift(word)
    }
}
