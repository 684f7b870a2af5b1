//! Powers and the cube root.
//!
//! ```text
//! math.powf  %x, 3.0   =>   x * x * x
//! math.powf  %x, %y    =>   exp(y ln |x|), with the logarithm in twice the digits, and then the special cases
//! math.ipowi %x, 5     =>   x * (x^2)^2
//! ```

use super::exp::Exponential;
use super::log::precise_log;
use super::native::{has_opencl_functions, may_approximate};
use super::pair::Pair;
use super::polynomial;
use crate::numbers::float_bits::FloatBits;
use crate::numbers::integer::IntPredicate;
use crate::numbers::num::{Extension, Num};
use spirvify_ir::{Op, Val};
use spirvify_types::Element;

/// Squares and cubes are the most common powers by far, and need only products.
pub fn powf<'b>(x: Num<'b>, y: Num<'b>) -> Num<'b> {
    let is_exponent = |n: &u32| y.val.uniform_bits() == y.val.literal(f64::from(*n)).uniform_bits();
    match (1..=3).find(is_exponent) {
        Some(exponent) => x.mapped(|x| (1..exponent).fold(x, |power, _| power * x)),
        None => x.function_with("powf", y, pow),
    }
}

pub fn pow<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    if has_opencl_functions(x) {
        return x.binary(Op::Pow, y);
    }
    let size = x.magnitude();
    // GLSL's `Pow` is undefined for a zero, which it may take a subnormal for.
    let is_zero = if may_approximate(x) {
        x.is_tiny()
    } else {
        x.is_zero()
    };
    let is_negative = x.sign_bit() & !is_zero;
    let is_whole = |y: Val<'b>| y.unary(Op::Floor).equals(y);
    let is_odd = is_whole(y) & !is_whole(y * 0.5);
    let limit = (size.greater(1.0) ^ y.less(0.0)).select(x.literal(f64::INFINITY), 0.0);
    positive_power(size, y)
        .except(is_zero | !size.is_finite() | !y.is_finite(), limit)
        .signed_like(is_odd.select(x, 1.0))
        .except(
            (is_negative & size.is_finite() & !is_whole(y)) | x.is_nan() | y.is_nan(),
            f64::NAN,
        )
        .except(
            y.equals(0.0) | x.equals(1.0) | (size.equals(1.0) & y.is_infinite()),
            1.0,
        )
}

/// For a positive, finite base and a finite exponent.
fn positive_power<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    if may_approximate(x) {
        return x.binary(Op::Pow, y);
    }
    // The bound changes no result, and keeps the exact product from overflowing.
    let bound = 2_f64.powi(2 * x.digits());
    let (logarithm, y) = (precise_log(x), y.min(bound).max(-bound));
    Exponential::of_pair(Pair::product(logarithm.high, y).plus_small(logarithm.low * y))
        .precise_value()
}

pub fn cbrt(x: Val<'_>) -> Val<'_> {
    const OFFSET: i32 = 400;
    let (significand, exponent) = x.decomposed(1.0);
    // The offset makes the dividend positive, so that the unsigned division rounds down.
    let third = (exponent + 3 * OFFSET) / 3 - OFFSET;
    let cube = significand * x.power_of_two(exponent - third * 3);
    // The rest is from 1 to 8. Each of Newton's steps doubles the digits of the polynomial's guess.
    let newton_step = |root, _| (cube / (root * root) - root).mul_add(1.0 / 3.0, root);
    let root = (0..x.by_precision(2, 3)).fold(polynomial::CBRT.at(cube), newton_step);
    (root * x.power_of_two(third))
        .signed_like(x)
        .except(x.is_zero() | !x.is_finite(), x)
}

/// `math.ipowi`. A negative exponent truncates to 0 unless the base is 1 or -1.
pub fn of_integer<'b>(base: Num<'b>, exponent: Num<'b>) -> Num<'b> {
    let one = base.literal(1);
    let power = by_squaring(base, exponent, one, |a, b| a.int(Op::IMul, b));
    let vanishes = exponent.is_negative() & base.magnitude().compare(IntPredicate::Ne, one);
    base.literal(0).if_else(vanishes, power)
}

/// `math.fpowi`, with the same products in the same order as on the CPU.
pub fn of_float<'b>(base: Num<'b>, exponent: Num<'b>) -> Num<'b> {
    let one = base.with(base.val.literal(1.0));
    let power = by_squaring(base, exponent, one, |a, b| a.float(Op::FMul, b));
    one.float(Op::FDiv, power)
        .if_else(exponent.is_negative(), power)
}

/// `base` to the magnitude of `exponent`.
fn by_squaring<'b>(
    base: Num<'b>,
    exponent: Num<'b>,
    one: Num<'b>,
    multiply: impl Fn(Num<'b>, Num<'b>) -> Num<'b>,
) -> Num<'b> {
    let exponent = exponent.magnitude();
    let step = |[power, square, bits]: [Num<'b>; 3]| {
        let is_odd = bits.resize(Element::BOOL, Extension::Any).val;
        let product = if power == one {
            square
        } else {
            multiply(power, square)
        };
        [
            product.if_else(is_odd, power),
            multiply(square, square),
            bits.int(Op::ShiftRightLogical, bits.literal(1)),
        ]
    };
    let mut state = [
        one,
        base,
        exponent.resize(Element::Int(exponent.width().max(2)), Extension::Zero),
    ];
    // A constant exponent folds, and the loop runs here. Any other needs a loop on the device.
    while state[2].is_nonzero().as_boolean() == Some(true) {
        state = step(state);
    }
    if state[2].is_nonzero().as_boolean() == Some(false) {
        return state[0];
    }
    let typed =
        |values: &[Val<'b>]| [0, 1, 2].map(|position| state[position].with(values[position]));
    let values = |state: [Num<'b>; 3]| state.map(|number| number.val);
    let goes_on = |now: &[Val<'b>]| typed(now)[2].is_nonzero().any();
    typed(&base.b().loop_while(&values(state), goes_on, |now| {
        values(step(typed(now)))[..].into()
    }))[0]
}
