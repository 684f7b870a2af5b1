//! The `complex` dialect. Sums and products round each step to the parts' format, as on the CPU; the
//! other functions are computed in f32 or f64 and rounded at the end.

mod algebraic;
mod divide;
mod transcendental;

use spirvify_ir::{Val, Vals};
use spirvify_ir::Op::{FAdd, FMul, FSub, self};
use spirvify_types::Element;
use super::{Extension, Num};
use super::math::uncontracted;
use super::table::Row;
use super::table::Rule::*;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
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

fn create<'b>(re: Num<'b>, im: Num<'b>) -> Num<'b> {
    Num::from_parts(Element::Complex(re.format()), &[re.val, im.val])
}

impl<'b> Num<'b> {
    pub fn real(self) -> Self {
        Self { val: self.val.operand(0), element: Element::Float(self.format()) }
    }

    pub fn imaginary(self) -> Self {
        Self { val: self.val.operand(1), element: Element::Float(self.format()) }
    }

    fn partwise(self, op: Op, other: Self) -> Self {
        create(self.real().float(op, other.real()), self.imaginary().float(op, other.imaginary()))
    }

    fn complex_product(self, other: Self) -> Self {
        let (a, b, c, d) = (self.real(), self.imaginary(), other.real(), other.imaginary());
        create(a.float(FMul, c).float(FSub, b.float(FMul, d)), b.float(FMul, c).float(FAdd, a.float(FMul, d)))
    }

    fn complex_equals(self, other: Self) -> Val<'b> {
        self.real().val.equals(other.real().val) & self.imaginary().val.equals(other.imaginary().val)
    }
}

/// A complex number whose parts are f32 or f64.
#[derive(Clone, Copy)]
struct Complex<'b> {
    re: Val<'b>,
    im: Val<'b>,
}

impl<'b> From<Num<'b>> for Complex<'b> {
    fn from(z: Num<'b>) -> Self {
        Self { re: z.real().widened().val, im: z.imaginary().widened().val }
    }
}

impl<'b> Complex<'b> {
    fn literal(self, re: f64, im: f64) -> Self {
        Self { re: self.re.literal(re), im: self.im.literal(im) }
    }

    fn map(self, transform: impl Fn(Val<'b>) -> Val<'b>) -> Self {
        Self { re: transform(self.re), im: transform(self.im) }
    }

    fn except(self, condition: Val<'b>, replacement: Self) -> Self {
        Self { re: self.re.except(condition, replacement.re), im: self.im.except(condition, replacement.im) }
    }

    fn is_real(self, value: f64) -> Val<'b> {
        self.re.equals(value) & self.im.equals(0.0)
    }

    fn has_infinity(self) -> Val<'b> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    fn over_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    fn plus(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }

    fn times(self, other: Self) -> Self {
        let [z, w] = [self, other].map(|z| create(z.re.into(), z.im.into()));
        z.complex_product(w).into()
    }

    fn conjugate(self) -> Self {
        Self { im: -self.im, ..self }
    }
}

/// A result of the first operand's type. `name` is that of the routine that computes it.
fn function<'b>(
    name: &'static str,
    operands: &[Num<'b>],
    compute: for<'r> fn(&[Complex<'r>]) -> Complex<'r>,
) -> Num<'b> {
    let (z, parts) = (operands[0], operands.iter().map(|&z| Complex::from(z)).flat_map(|z| [z.re, z.im]));
    let parts: Vals = parts.collect();
    let result = uncontracted(z.val, || {
        z.b().routine(name, &parts, |parts| {
            let result = compute(&parts.chunks(2).map(|z| Complex { re: z[0], im: z[1] }).collect::<Vec<_>>());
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
