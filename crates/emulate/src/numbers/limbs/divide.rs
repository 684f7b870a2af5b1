//! Division of limbs.
//!
//! ```text
//! a / 2^n   =>   a >> n
//! a / b     =>   a call of:   if all high limbs are zero { one UDiv } else { long division in binary }
//! ```

use super::arithmetic::{
    Limbs, is_negative, less, negated_if, one_if, select, subtract, union, zeros_like,
};
use super::shift;
use crate::numbers::num::Extension;
use crate::numbers::words::bit_length;
use spirvify_ir::{Val, Vals};

pub struct Division<'b> {
    pub quotient: Vals<'b>,
    pub remainder: Vals<'b>,
}

pub fn signed<'b>(dividend: Limbs<'_, 'b>, divisor: Limbs<'_, 'b>) -> Division<'b> {
    let (dividend_sign, divisor_sign) = (is_negative(dividend), is_negative(divisor));
    let sizes = unsigned(
        &negated_if(dividend_sign, dividend),
        &negated_if(divisor_sign, divisor),
    );
    Division {
        quotient: negated_if(dividend_sign ^ divisor_sign, &sizes.quotient),
        remainder: negated_if(dividend_sign, &sizes.remainder),
    }
}

pub fn unsigned<'b>(dividend: Limbs<'_, 'b>, divisor: Limbs<'_, 'b>) -> Division<'b> {
    let b = dividend[0].b;
    if let Some(exponent) = constant_exponent(divisor) {
        return by_power_of_two(dividend, exponent);
    }
    let both = b.routine("divide", &[dividend, divisor].concat(), |operands| {
        let (dividend, divisor) = operands.split_at(operands.len() / 2);
        short_or_long(dividend, divisor)
    });
    let (quotient, remainder) = both.split_at(dividend.len());
    Division {
        quotient: quotient.into(),
        remainder: remainder.into(),
    }
}

/// The quotient's limbs, then the remainder's.
fn short_or_long<'b>(dividend: Limbs<'_, 'b>, divisor: Limbs<'_, 'b>) -> Vals<'b> {
    let b = dividend[0].b;
    // Wide types mostly hold small numbers, such as indices.
    let is_wide = (union(&dividend[1..]) | union(&divisor[1..]))
        .differs(0)
        .any();
    let bundled =
        |division: Division<'b>| b.bundle(&[division.quotient, division.remainder].concat());
    b.choose(
        is_wide,
        || bundled(long(dividend, divisor)),
        || bundled(short(dividend, divisor)),
    )
    .parts()
}

/// `n`, for a constant that is 2 to the power `n`.
fn constant_exponent(limbs: Limbs<'_, '_>) -> Option<u32> {
    let words: Vec<u64> = limbs
        .iter()
        .map(|limb| limb.uniform_bits())
        .collect::<Option<_>>()?;
    let position = words.iter().position(|&word| word != 0)?;
    let has_one_bit = words.iter().map(|word| word.count_ones()).sum::<u32>() == 1;
    has_one_bit.then(|| 32 * position as u32 + words[position].trailing_zeros())
}

fn by_power_of_two<'b>(dividend: Limbs<'_, 'b>, exponent: u32) -> Division<'b> {
    let low_bits = |(position, &limb): (u32, _)| {
        limb & ((1_u64 << exponent.saturating_sub(32 * position).min(32)) - 1)
    };
    Division {
        quotient: shift::right(dividend, dividend[0].literal(exponent), Extension::Zero),
        remainder: (0..).zip(dividend).map(low_bits).collect(),
    }
}

/// For operands that fit their low limbs.
fn short<'b>(dividend: Limbs<'_, 'b>, divisor: Limbs<'_, 'b>) -> Division<'b> {
    let (mut quotient, mut remainder) = (zeros_like(dividend), zeros_like(dividend));
    quotient[0] = dividend[0] / divisor[0];
    remainder[0] = dividend[0] - quotient[0] * divisor[0];
    Division {
        quotient,
        remainder,
    }
}

/// Lines the divisor up under the dividend's highest bit, then finds one bit of the quotient a round.
fn long<'b>(dividend: Limbs<'_, 'b>, divisor: Limbs<'_, 'b>) -> Division<'b> {
    let b = dividend[0].b;
    let first_bit = bit_length(dividend) - bit_length(divisor);
    let aligned = shift::left(divisor, first_bit);
    let start = [
        first_bit,
        b.bundle(&zeros_like(dividend)),
        b.bundle(dividend),
        b.bundle(&aligned),
    ];
    let round = |state: &[Val<'b>]| {
        let (bit, [quotient, remainder, divisor]) =
            (state[0], [1, 2, 3].map(|position| state[position].parts()));
        // The loop goes on until all lanes are done, so one that is done early must stand still.
        let (is_active, one) = (bit.at_least(0), bit.literal(1));
        let fits = is_active & !less(&remainder, &divisor, false);
        let mut longer = shift::left(&quotient, one);
        longer[0] = longer[0] | one_if(fits);
        let quotient = b.bundle(&select(is_active, &longer, &quotient));
        let remainder = b.bundle(&select(fits, &subtract(&remainder, &divisor), &remainder));
        [
            bit - 1,
            quotient,
            remainder,
            b.bundle(&shift::right(&divisor, one, Extension::Zero)),
        ]
        .into()
    };
    let end = b.loop_while(&start, |state| state[0].at_least(0).any(), round);
    Division {
        quotient: end[1].parts(),
        remainder: end[2].parts(),
    }
}
