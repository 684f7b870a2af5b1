//! Sums, products, quotients and square roots. Each is computed as if its operands were finite, to two or
//! more bits past an f64's and with a sticky bit. It is rounded once, and then replaced in the special cases.
//!
//! ```text
//! 1.5 * 2.5   =>   (3 * 2^-1) * (5 * 2^-1)   =>   15 * 2^-2   =>   3.75
//! ```

use super::double::{Double, INFINITY, NAN, ZERO};
use super::unpacked::{Unpacked, sticky_shift_right, with_sticky_bit};
use crate::numbers::limbs::arithmetic::{self as limbs, Limbs, one_if};
use crate::numbers::limbs::shift;
use spirvify_ir::{Val, Vals};

pub fn add<'b>(x: Double<'b>, y: Double<'b>) -> Double<'b> {
    // This leaves one bit above the digits for a carry, and ten below them for the rounding.
    let [left, right] = [x, y].map(|term| Unpacked::of(term).shifted_left(x.low.literal(10)));
    let infinities_cancel = x.is_infinite() & y.is_infinite() & (x.high ^ y.high).less(0);
    sum(&left, &right)
        .rounded()
        .except(x.is_infinite(), x)
        .except(y.is_infinite(), y)
        .except(x.is_nan() | y.is_nan() | infinities_cancel, x.literal(NAN))
}

/// The terms have equally many limbs, with the top bit clear.
fn sum<'b>(x: &Unpacked<'b>, y: &Unpacked<'b>) -> Unpacked<'b> {
    // Give both the higher exponent. Where that drops bits, the terms are too far apart to cancel.
    let y_is_higher = y.exponent.greater(x.exponent);
    let (higher, lower) = (x.except(y_is_higher, y), y.except(y_is_higher, x));
    let aligned = sticky_shift_right(&lower.significand, higher.exponent - lower.exponent);

    // Unlike signs subtract. If the term with the lower exponent was the larger, the sign turns.
    let subtracts = x.is_negative ^ y.is_negative;
    let total = limbs::add(&higher.significand, &limbs::negated_if(subtracts, &aligned));
    let turns = subtracts & limbs::is_negative(&total);
    let mut result = Unpacked {
        is_negative: higher.is_negative ^ turns,
        significand: limbs::negated_if(turns, &total),
        exponent: higher.exponent,
    };

    // Terms that cancel give +0.
    result.is_negative = result.is_negative & !(subtracts & result.is_zero());
    result
}

pub fn multiply<'b>(x: Double<'b>, y: Double<'b>) -> Double<'b> {
    // The high half of the product has 61 or 62 bits, which is enough.
    let exact = product(x, y);
    let (low, high) = exact.significand.split_at(2);
    let shortened = Unpacked {
        is_negative: exact.is_negative,
        significand: with_sticky_bit(high, low),
        exponent: exact.exponent + 64,
    };
    let infinity = x.literal(INFINITY).with_sign(exact.is_negative);
    shortened
        .rounded()
        .except(x.is_infinite() | y.is_infinite(), infinity)
        .except(product_is_nan(x, y), x.literal(NAN))
}

/// The exact product, in four limbs of which it fills 125 or 126 bits.
fn product<'b>(x: Double<'b>, y: Double<'b>) -> Unpacked<'b> {
    let [left, right] = [x, y].map(|factor| Unpacked::of(factor).normalized(63));
    let zero = x.low.literal(0);
    let extended =
        |factor: &Unpacked<'b>| [factor.significand[0], factor.significand[1], zero, zero];
    Unpacked {
        is_negative: left.is_negative ^ right.is_negative,
        significand: limbs::multiply(&extended(&left), &extended(&right)),
        exponent: left.exponent + right.exponent,
    }
}

fn product_is_nan<'b>(x: Double<'b>, y: Double<'b>) -> Val<'b> {
    x.is_nan() | y.is_nan() | (x.is_infinite() & y.is_zero()) | (x.is_zero() & y.is_infinite())
}

/// `x * y + z`, rounded once.
pub fn multiply_add<'b>(x: Double<'b>, y: Double<'b>, z: Double<'b>) -> Double<'b> {
    // The addend goes into the high half of four limbs, to be about as long as the product.
    let (product, mut addend) = (product(x, y), Unpacked::of(z).normalized(63));
    let zero = x.low.literal(0);
    addend.significand = [zero, zero, addend.significand[0], addend.significand[1]].into();
    addend.exponent = addend.exponent - 64;

    let product_is_infinite = x.is_infinite() | y.is_infinite();
    let infinity = x.literal(INFINITY).with_sign(product.is_negative);
    let infinities_cancel =
        product_is_infinite & z.is_infinite() & (product.is_negative ^ addend.is_negative);
    let is_nan = product_is_nan(x, y) | z.is_nan() | infinities_cancel;
    sum(&product, &addend)
        .rounded()
        .except(product_is_infinite, infinity)
        .except(z.is_infinite(), z)
        .except(is_nan, x.literal(NAN))
}

/// Long division makes this many digits, of this many bits each.
const QUOTIENT_DIGITS: i32 = 6;
const DIGIT_BITS: i32 = 10;

pub fn divide<'b>(x: Double<'b>, y: Double<'b>) -> Double<'b> {
    // With these lengths the quotient lies between 1/4 and 1, so its 60 places hold at least 59 bits.
    let dividend = Unpacked::of(x).normalized(53);
    let divisor = Unpacked::of(y).normalized(54);
    let zero = x.low.literal(0);
    let start = [&[zero, zero], &dividend.significand[..]].concat();
    let end = zero
        .b
        .repeat(zero.literal(QUOTIENT_DIGITS), &start, |_, state| {
            next_quotient_digit(&state[..2], &state[2..], &divisor.significand)
        });
    let quotient = Unpacked {
        is_negative: dividend.is_negative ^ divisor.is_negative,
        significand: with_sticky_bit(&end[..2], &end[2..]),
        exponent: dividend.exponent - divisor.exponent - QUOTIENT_DIGITS * DIGIT_BITS,
    };

    let signed = |high| x.literal(high).with_sign(quotient.is_negative);
    let is_undefined = (x.is_zero() & y.is_zero()) | (x.is_infinite() & y.is_infinite());
    quotient
        .rounded()
        .except(y.is_infinite(), signed(ZERO))
        .except(x.is_infinite() | y.is_zero(), signed(INFINITY))
        .except(x.is_nan() | y.is_nan() | is_undefined, x.literal(NAN))
}

/// Gives the limbs of the longer quotient, and then those of its remainder.
fn next_quotient_digit<'b>(
    quotient: Limbs<'_, 'b>,
    remainder: Limbs<'_, 'b>,
    divisor: Limbs<'_, 'b>,
) -> Vals<'b> {
    let places = divisor[0].literal(DIGIT_BITS);
    let remainder = shift::left(remainder, places);

    // The divisor's high word has 22 bits, so a guess from the high words is right or one too small.
    let guess = remainder[1] / (divisor[1] + 1);
    let taken = limbs::multiply(divisor, &[guess, guess.literal(0)]);
    let (was_too_small, remainder) = reduced(&limbs::subtract(&remainder, &taken), divisor);

    let mut state = shift::left(quotient, places);
    state[0] = state[0] | (guess + one_if(was_too_small));
    state.extend(remainder);
    state
}

/// Whether `step` fits into `value`, and `value` without it if so. Their top bits are clear.
fn reduced<'b>(value: Limbs<'_, 'b>, step: Limbs<'_, 'b>) -> (Val<'b>, Vals<'b>) {
    let difference = limbs::subtract(value, step);
    let fits = !limbs::is_negative(&difference);
    (fits, limbs::select(fits, &difference, value))
}

/// An f64's digits, a bit that decides the rounding, and the sticky bit.
const ROOT_BITS: i32 = 55;

pub fn square_root(x: Double<'_>) -> Double<'_> {
    // An even exponent can be halved. The significand then has 63 or 64 bits.
    let radicand = Unpacked::of(x).normalized(63);
    let radicand = radicand.shifted_left(radicand.exponent & 1);

    // The first 32 bits of the root come from the radicand's 64, and the others from zeros after those.
    let zero = x.low.literal(0);
    let start = [&[zero; 4], &radicand.significand[..]].concat();
    let end = zero.b.repeat(zero.literal(ROOT_BITS), &start, |_, state| {
        next_root_bit(&state[..2], &state[2..4], &state[4..])
    });
    let root = Unpacked {
        is_negative: zero.b.boolean(false),
        significand: with_sticky_bit(&end[..2], &end[2..4]),
        exponent: radicand.exponent.shift_right_signed(1) - (ROOT_BITS - 32),
    };

    root.rounded()
        .except(!x.is_finite(), x)
        .except(x.is_negative() | x.is_nan(), x.literal(NAN))
        .except(x.is_zero(), x)
}

/// Gives the limbs of the longer root, of its remainder, and of the radicand's bits that are still unread.
fn next_root_bit<'b>(
    root: Limbs<'_, 'b>,
    remainder: Limbs<'_, 'b>,
    unread: Limbs<'_, 'b>,
) -> Vals<'b> {
    let append = |limbs: Limbs<'_, 'b>, count: i32, bits: Val<'b>| {
        let mut longer = shift::left(limbs, bits.literal(count));
        longer[0] = longer[0] | bits;
        longer
    };
    let (zero, one) = (root[0].literal(0), root[0].literal(1));

    // Bring down two bits. The next bit is 1 if there is room for (2 root + 1)^2 - (2 root)^2 = 4 root + 1.
    let remainder = append(remainder, 2, unread[1] >> 30);
    let (fits, remainder) = reduced(&remainder, &append(root, 2, one));

    let mut state = append(root, 1, one_if(fits));
    state.extend(remainder);
    state.extend(append(unread, 2, zero));
    state
}
