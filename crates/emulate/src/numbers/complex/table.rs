//! One row for each op of the `complex` dialect.

use super::value::{Complex, create};
use crate::numbers::math::uncontracted;
use crate::numbers::num::{Extension, Num};
use crate::numbers::rule::Row;
use crate::numbers::rule::Rule::*;
use spirvify_ir::Op::{FAdd, FSub};
use spirvify_ir::{Val, Vals};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    (&["complex.create"], Binary(create)),
    (&["complex.re"], Unary(|z| z.real())),
    (&["complex.im"], Unary(|z| z.imaginary())),
    (&["complex.neg"], Unary(|z| z.with(z.val.map_parts(|_, part| -part)))),
    (&["complex.conj"], Unary(|z| create(z.real(), z.real().with(-z.imaginary().val)))),
    (&["complex.add"], Binary(|z, w| z.partwise(FAdd, w))),
    (&["complex.sub"], Binary(|z, w| z.partwise(FSub, w))),
    (&["complex.mul"], Binary(|z, w| z.complex_product(w))),
    (&["complex.eq"], Binary(|z, w| z.complex_equals(w).into())),
    (&["complex.neq"], Binary(|z, w| (!z.complex_equals(w)).into())),

    (&["complex.abs"], Unary(|z| real_function(z, Complex::abs))),
    (&["complex.angle"], Unary(|z| real_function(z, Complex::angle))),
    (&["complex.div"], Binary(|z, w| function("complex_div", &[z, w], |z| z[0].divided_by(z[1])))),
    (&["complex.sign"], Unary(|z| function("complex_sign", &[z], |z| z[0].sign()))),
    (&["complex.sqrt"], Unary(|z| function("complex_sqrt", &[z], |z| z[0].sqrt()))),
    (&["complex.rsqrt"], Unary(|z| function("complex_rsqrt", &[z], |z| z[0].rsqrt()))),
    (&["complex.exp"], Unary(|z| function("complex_exp", &[z], |z| z[0].exp()))),
    (&["complex.expm1"], Unary(|z| function("complex_expm1", &[z], |z| z[0].expm1()))),
    (&["complex.log"], Unary(|z| function("complex_log", &[z], |z| z[0].log()))),
    (&["complex.log1p"], Unary(|z| function("complex_log1p", &[z], |z| z[0].log1p()))),
    (&["complex.pow"], Binary(pow)),
    (&["complex.powi"], Binary(|z, n| pow(z, whole_exponent(z, n)))),
    (&["complex.sin"], Unary(|z| function("complex_sin", &[z], |z| z[0].sin()))),
    (&["complex.cos"], Unary(|z| function("complex_cos", &[z], |z| z[0].cos()))),
    (&["complex.tan"], Unary(|z| function("complex_tan", &[z], |z| z[0].tan()))),
    (&["complex.tanh"], Unary(|z| function("complex_tanh", &[z], |z| z[0].tanh()))),
    (&["complex.atan2"], Binary(|z, w| function("complex_atan2", &[z, w], |z| z[0].atan2(z[1])))),
];

/// A result of the first operand's type. `name` is that of the routine that computes it.
fn function<'b>(
    name: &'static str,
    operands: &[Num<'b>],
    compute: for<'r> fn(&[Complex<'r>]) -> Complex<'r>,
) -> Num<'b> {
    let (z, parts) = (
        operands[0],
        operands
            .iter()
            .map(|&z| Complex::from(z))
            .flat_map(|z| [z.re, z.im]),
    );
    let parts: Vals = parts.collect();
    let result = uncontracted(z.val, || {
        z.b().routine(name, &parts, |parts| {
            let result = compute(
                &parts
                    .chunks(2)
                    .map(|z| Complex { re: z[0], im: z[1] })
                    .collect::<Vec<_>>(),
            );
            [result.re, result.im].into()
        })
    });
    let [re, im] = [0, 1].map(|part| Num::from(result[part]).convert_float(z.real().element));
    create(re, im)
}

fn pow<'b>(base: Num<'b>, exponent: Num<'b>) -> Num<'b> {
    function("complex_pow", &[base, exponent], |z| z[0].pow(z[1]))
}

fn whole_exponent<'b>(base: Num<'b>, exponent: Num<'b>) -> Num<'b> {
    let re = exponent.int_to_float(base.real().element, Extension::Sign);
    create(re, re.with(re.val.literal(0.0)))
}

fn real_function<'b>(z: Num<'b>, compute: impl FnOnce(Complex<'b>) -> Val<'b>) -> Num<'b> {
    Num::from(uncontracted(z.val, || compute(z.into()))).convert_float(z.real().element)
}
