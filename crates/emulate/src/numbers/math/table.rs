//! One row for each op of the `math` dialect.

use super::native::sqrt;
use super::{arc, erf, exp, fma, hyperbolic, log, power, remainder, rounding, trig};
use crate::numbers::float::Extreme::{Max, Min};
use crate::numbers::float_bits::FloatBits;
use crate::numbers::num::Num;
use crate::numbers::rule::Row;
use crate::numbers::rule::Rule::*;
use spirvify_ir::Op;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    (&["math.absi"], Unary(|x| x.magnitude())),
    (&["math.ctpop"], Unary(|x| x.count_ones())),
    (&["math.ctlz"], Unary(|x| x.count_leading_zeros())),
    (&["math.cttz"], Unary(|x| x.count_trailing_zeros())),
    (&["math.ipowi"], Binary(power::of_integer)),
    (&["math.fpowi"], Binary(power::of_float)),

    (&["math.absf"], Unary(|x| x.with(x.val.abs()))),
    (&["math.copysign"], Binary(|x, sign| x.with(x.val.with_sign_of(sign.val)))),
    (&["math.clampf"], Ternary(|x, low, high| x.extremum(Min, high).extremum(Max, low))),
    (&["math.isnan"], Unary(|x| x.val.is_nan().into())),
    (&["math.isinf"], Unary(|x| x.val.is_infinite().into())),
    (&["math.isfinite"], Unary(|x| x.val.is_finite().into())),
    (&["math.isnormal"], Unary(is_normal)),

    (&["math.floor"], Unary(|x| rounding::whole(x, rounding::floor))),
    (&["math.ceil"], Unary(|x| rounding::whole(x, rounding::ceil))),
    (&["math.roundeven"], Unary(|x| rounding::whole(x, rounding::half_to_even))),
    (&["math.round"], Unary(|x| rounding::whole(x, rounding::half_away))),
    (&["math.trunc"], Unary(|x| rounding::whole(x, rounding::towards_zero))),
    (&["math.fma"], Ternary(fma::fma)),
    (&["arith.remf"], Binary(|x, y| x.function_with("remf", y, remainder::remainder))),

    (&["math.sqrt"], Unary(|x| x.mapped(sqrt))),
    (&["math.rsqrt"], Unary(|x| x.mapped(|x| x.unary(Op::InverseSqrt)))),
    (&["math.cbrt"], Unary(|x| x.function("cbrt", power::cbrt))),
    (&["math.exp"], Unary(|x| x.function("exp", exp::exp))),
    (&["math.exp2"], Unary(|x| x.function("exp2", exp::exp2))),
    (&["math.expm1"], Unary(|x| x.function("expm1", exp::expm1))),
    (&["math.log"], Unary(|x| x.function("log", log::log))),
    (&["math.log2"], Unary(|x| x.function("log2", log::log2))),
    (&["math.log10"], Unary(|x| x.function("log10", log::log10))),
    (&["math.log1p"], Unary(|x| x.function("log1p", log::log1p))),
    (&["math.erf"], Unary(|x| x.function("erf", erf::erf))),
    (&["math.erfc"], Unary(|x| x.function("erfc", erf::erfc))),
    (&["math.sin"], Unary(|x| x.function("sin", |x| trig::sin_cos(x)[0]))),
    (&["math.cos"], Unary(|x| x.function("cos", |x| trig::sin_cos(x)[1]))),
    (&["math.tan"], Unary(|x| x.function("tan", trig::tan))),
    (&["math.asin"], Unary(|x| x.function("asin", arc::asin))),
    (&["math.acos"], Unary(|x| x.function("acos", arc::acos))),
    (&["math.atan"], Unary(|x| x.function("atan", arc::atan))),
    (&["math.sinh"], Unary(|x| x.function("sinh", hyperbolic::sinh))),
    (&["math.cosh"], Unary(|x| x.function("cosh", hyperbolic::cosh))),
    (&["math.tanh"], Unary(|x| x.function("tanh", hyperbolic::tanh))),
    (&["math.asinh"], Unary(|x| x.function("asinh", hyperbolic::asinh))),
    (&["math.acosh"], Unary(|x| x.function("acosh", hyperbolic::acosh))),
    (&["math.atanh"], Unary(|x| x.function("atanh", hyperbolic::atanh))),
    (&["math.sincos"], TwoResults(|x| x[0].computed(trig::sin_cos))),
    (&["math.powf"], Binary(power::powf)),
    (&["math.atan2"], Binary(|y, x| y.function_with("atan2", x, arc::atan2))),
];

fn is_normal(x: Num<'_>) -> Num<'_> {
    (x.val.abs().at_least(x.format().layout().smallest_normal()) & x.val.is_finite()).into()
}

#[cfg(test)]
mod tests {
    use crate::numbers::{Num, Rule};
    use crate::testing::{Kernel, is_same_float, module, random_float};
    use spirvify_types::{Element, FloatFormat};

    type Reference = fn(f64, f64, f64) -> f64;

    /// Each op, the units in the last place by which it may miss, and the host's function.
    const FUNCTIONS: &[(&str, u64, Reference)] = &[
        ("arith.remf", 0, |x, y, _| x % y),
        ("math.copysign", 0, |x, y, _| x.copysign(y)),
        ("math.fma", 0, f64::mul_add),
        ("math.cbrt", 4, |x, _, _| x.cbrt()),
        ("math.exp", 4, |x, _, _| x.exp()),
        ("math.expm1", 4, |x, _, _| x.exp_m1()),
        ("math.log", 4, |x, _, _| x.ln()),
        ("math.log10", 4, |x, _, _| x.log10()),
        ("math.log1p", 4, |x, _, _| x.ln_1p()),
        ("math.sin", 4, |x, _, _| x.sin()),
        ("math.cos", 4, |x, _, _| x.cos()),
        ("math.tanh", 4, |x, _, _| x.tanh()),
        ("math.asin", 4, |x, _, _| x.asin()),
        ("math.atan2", 4, |y, x, _| y.atan2(x)),
        ("math.powf", 4, |x, y, _| x.powf(y)),
    ];

    #[test]
    fn the_sequences_are_close_to_the_functions_of_the_host() {
        let mut random = fastrand::Rng::with_seed(1);
        for (target, format) in [
            ("base", FloatFormat::F32),
            ("base+Float64", FloatFormat::F64),
            ("full", FloatFormat::F64),
        ] {
            let element = Element::Float(format);
            for &(name, tolerance, reference) in FUNCTIONS {
                let mut kernel = Kernel::new(&module(target), &[element; 3], |_, x| {
                    Rule::compute(name, x, element)
                });
                for _ in 0..300 {
                    let bits = [(); 3].map(|()| {
                        let largest_exponent = if random.bool() { 4 } else { 40 };
                        format.encode(
                            (random.f64() - 0.5) * 2_f64.powi(random.i32(-8..largest_exponent)),
                        )
                    });
                    let [x, y, z] = bits.map(|bits| format.decode(bits));
                    let (found, expected) = (
                        kernel.run(&bits.map(u128::from)) as u64,
                        format.encode(reference(x, y, z)),
                    );
                    let (found_value, expected_value) =
                        (format.decode(found), format.decode(expected));
                    assert!(
                        found.abs_diff(expected) <= tolerance
                            || is_same_float(found_value, expected_value),
                        "{name}({x:e}, {y:e}, {z:e}): {format} on {target} is {found_value:e}, not {expected_value:e}"
                    );
                }
            }
        }
    }

    /// The functions that take and give subnormals on every driver.
    const GRADUAL: &[(&str, u64, Reference)] = &[
        ("arith.remf", 0, |x, y, _| x % y),
        ("math.copysign", 0, |x, y, _| x.copysign(y)),
        ("math.cbrt", 4, |x, _, _| x.cbrt()),
        ("math.exp", 4, |x, _, _| x.exp()),
        ("math.exp2", 4, |x, _, _| x.exp2()),
        ("math.expm1", 4, |x, _, _| x.exp_m1()),
        ("math.log", 4, |x, _, _| x.ln()),
        ("math.log2", 4, |x, _, _| x.log2()),
        ("math.log10", 4, |x, _, _| x.log10()),
        ("math.log1p", 4, |x, _, _| x.ln_1p()),
        ("math.sin", 4, |x, _, _| x.sin()),
        ("math.tan", 4, |x, _, _| x.tan()),
        ("math.asin", 4, |x, _, _| x.asin()),
        ("math.sinh", 4, |x, _, _| x.sinh()),
        ("math.tanh", 4, |x, _, _| x.tanh()),
    ];

    /// Any float, or one whose power of e or of 2 is about subnormal.
    fn random_argument(random: &mut fastrand::Rng, format: FloatFormat) -> u64 {
        let layout = format.layout();
        let exponent = -f64::from(layout.bias - 2) - random.f64() * f64::from(layout.fraction + 5);
        match random.u8(..4) {
            0 => format.encode(exponent),
            1 => format.encode(exponent * std::f64::consts::LN_2),
            _ => random_float(random, format),
        }
    }

    fn is_close(format: FloatFormat, found: u64, expected: f64, tolerance: u64) -> bool {
        if expected.is_finite() {
            found.abs_diff(format.encode(expected)) <= tolerance
        } else {
            is_same_float(format.decode(found), expected)
        }
    }

    /// Runs a function of two floats on the worst driver, for random pairs of them.
    fn check_carelessly(
        name: &str,
        tolerance: u64,
        compute: impl for<'b> Fn(Num<'b>, Num<'b>) -> Num<'b>,
        reference: impl Fn(f64, f64) -> f64,
    ) {
        let mut random = fastrand::Rng::with_seed(2);
        for format in [FloatFormat::F32, FloatFormat::F64] {
            let parameters = [Element::Float(format); 2];
            let mut kernel =
                Kernel::new(&module("full"), &parameters, |_, x| compute(x[0], x[1])).careless();
            for _ in 0..600 {
                let bits = [(); 2].map(|()| random_argument(&mut random, format));
                let [x, y] = bits.map(|bits| format.decode(bits));
                let (found, expected) = (kernel.run(&bits.map(u128::from)) as u64, reference(x, y));
                assert!(
                    is_close(format, found, expected, tolerance),
                    "{name}({x:e}, {y:e}): {format} is {:e}, not {expected:e}",
                    format.decode(found)
                );
            }
        }
    }

    #[test]
    fn subnormals_and_special_values_survive_a_careless_driver() {
        for &(name, tolerance, reference) in GRADUAL {
            check_carelessly(
                name,
                tolerance,
                |x, y| Rule::compute(name, &[x, y], x.element),
                |x, y| reference(x, y, 0.0),
            );
        }
        for power in [-0.5, 1.03125, 5.0] {
            check_carelessly(
                "math.powf",
                4,
                |x, _| Rule::compute("math.powf", &[x, x.with(x.val.literal(power))], x.element),
                |x, _| x.powf(power),
            );
        }
    }

    #[test]
    fn a_complex_exponential_keeps_subnormals() {
        check_carelessly(
            "the imaginary part of complex.exp",
            8,
            |x, y| {
                // Beyond 700 the host's `exp` would overflow before the product does.
                let re = x.val.except(x.val.greater(700.0), 700.0);
                let z = Num::from_parts(Element::Complex(x.format()), &[re, y.val]);
                Rule::compute("complex.exp", &[z], z.element).imaginary()
            },
            |x, y| {
                let re = if x > 700.0 { 700.0 } else { x };
                if y == 0.0 { 0.0 } else { re.exp() * y.sin() }
            },
        );
    }
}
