//! Sine, cosine and tangent, from an angle that is reduced to within pi / 4 of a quarter turn.
//!
//! ```text
//! sin(5)   =>   5 = 3 (pi / 2) + 0.288;  in quadrant 3 the sine is -cos(0.288)
//! ```

use super::native::is_native;
use super::polynomial;
use super::remainder::whole_significand;
use crate::numbers::float_bits::FloatBits;
use crate::numbers::num::{Extension, Num};
use spirvify_ir::{Op, Val};
use spirvify_types::Element;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

/// The first 1,216 bits of 2 / pi, low word first.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0x56033046fc7b6bab, 0x6bfb5fb11f8d5d08, 0x3d0739f78a5292ea, 0x7527bac7ebe5f17b, 0x4f463f669e5fea2d,
    0x6d367ecf27cb09b7, 0xef2f118b5a0a6d1f, 0x1ff897ffde05980f, 0x9c845f8bbdf9283b, 0x3991d639835339f4,
    0xe99c7026b45f7e41, 0xe88235f52ebb4484, 0xfe1deb1cb129a73e, 0x06492eea09d1921c, 0xb7246e3a424dd2e0,
    0xfe5163abdebbc561, 0xdb6295993c439041, 0xfc2757d1f534ddc0, 0xa2f9836e4e441529,
];

pub fn sin_cos(x: Val<'_>) -> [Val<'_>; 2] {
    if is_native(x) {
        return [x.unary(Op::Sin), x.unary(Op::Cos)];
    }
    let [quadrant, angle] = reduced(x.abs());
    let z = angle * angle;
    let sine = (angle * z).mul_add(polynomial::SIN.at(z), angle);
    let cosine = z.mul_add(polynomial::COS.at(z), 1.0);
    // Each quarter turn takes (sin, cos) to (cos, -sin).
    let (is_odd, is_opposite) = (quadrant.low_bit(), (quadrant & 2).differs(0));
    [
        is_odd
            .select(cosine, sine)
            .negated_if(is_opposite ^ x.sign_bit())
            .except(x.is_tiny(), x),
        is_odd.select(sine, cosine).negated_if(is_opposite ^ is_odd),
    ]
}

pub fn tan(x: Val<'_>) -> Val<'_> {
    if is_native(x) {
        return x.unary(Op::Tan);
    }
    let [sine, cosine] = sin_cos(x);
    (sine / cosine).except(x.is_tiny(), x)
}

/// The nearest whole number of quarter turns in a positive angle, and what they leave of it.
fn reduced(x: Val<'_>) -> [Val<'_>; 2] {
    let near = x.b.bundle(&reduced_in_floats(x));
    // The reduction in integers is long, so it runs only if a lane needs it.
    let is_far = x.greater(x.by_precision(1024.0, 1048576.0)) & x.less(f64::INFINITY);
    let both = x.b.choose_or(
        is_far.any(),
        || is_far.select(x.b.bundle(&reduced_in_integers(x)), near),
        near,
    );
    [both.operand(0), both.operand(1)]
}

/// Takes away pi / 2 in parts that are so short that their products with the count are exact.
fn reduced_in_floats(x: Val<'_>) -> [Val<'_>; 2] {
    let parts = x.by_precision(
        [
            1.57080078125,
            -4.454515874385834e-6,
            6.077272018956137e-11,
            -1.7151245100058819e-15,
        ],
        [
            1.5707963267341256,
            6.077100506303966e-11,
            2.0222662487111665e-21,
            8.4784276603689e-32,
        ],
    );
    let count = (x * FRAC_2_PI).unary(Op::RoundEven);
    // The count of a far or infinite angle is not used, but converting it would be undefined.
    let small_count = count.less(2_f64.powi(30)).select(count, 0.0);
    [
        small_count.to_i32(),
        parts
            .into_iter()
            .fold(x, |angle, part: f64| count.mul_add(-part, angle)),
    ]
}

/// Multiplies by 2 / pi in fixed point, with two bits before the point. The bits of 2 / pi that would
/// only add whole turns are shifted out first (Payne and Hanek's method).
fn reduced_in_integers(x: Val<'_>) -> [Val<'_>; 2] {
    let (significand, exponent) = whole_significand(x);
    let (table, width) = (two_over_pi(x), 3 * significand.width());
    // The exponent picks a window of the table, three times as wide as the float.
    let shift = Num::from(exponent.literal(table.width() + 2 - width) - exponent);
    let window = table.int(
        Op::ShiftRightLogical,
        shift.resize(table.element, Extension::Zero),
    );
    let [window, significand] =
        [window, significand].map(|n| n.resize(Element::Int(width), Extension::Zero));
    let turns = window.int(Op::IMul, significand);
    // The top two bits, rounded, count quarter turns. The rest, read as signed, is the way from the nearest one.
    let quadrant = (turns.bit_field(width - 32, 32).val + (1 << 29)) >> 30;
    let fraction = turns
        .int(Op::ShiftLeftLogical, turns.literal(2))
        .int_to_float(x.scalar().into(), Extension::Sign);
    [
        quadrant,
        fraction.val * (FRAC_PI_2 / 2_f64.powi(width as i32)),
    ]
}

/// As many bits as the largest float of `x`'s type needs.
fn two_over_pi(x: Val<'_>) -> Num<'_> {
    let words = &TWO_OVER_PI[TWO_OVER_PI.len() - x.by_precision(4, 19)..];
    Num::constant(
        x.b,
        Element::Int(64 * words.len() as u32),
        &words.repeat(x.lanes()),
    )
}
