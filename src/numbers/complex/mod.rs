//! The `complex` dialect. Sums and products round each step to the parts' format, as on the CPU; the
//! other functions are computed in f32 or f64 and rounded at the end.

mod algebraic;
mod divide;
mod transcendental;

use super::math::uncontracted;
use super::table::{Row, Rule::*};
use super::{Extension, Num};
use crate::spirv::Op::{self, FAdd, FMul, FSub};
use crate::spirv::Val;
use crate::types::Element;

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
    (&["complex.div"], Binary(|z, w| function(z, |z| z.divided_by(w.into())))),
    (&["complex.sign"], Unary(|z| function(z, Complex::sign))),
    (&["complex.sqrt"], Unary(|z| function(z, Complex::sqrt))),
    (&["complex.rsqrt"], Unary(|z| function(z, Complex::rsqrt))),
    (&["complex.exp"], Unary(|z| function(z, Complex::exp))),
    (&["complex.expm1"], Unary(|z| function(z, Complex::expm1))),
    (&["complex.log"], Unary(|z| function(z, Complex::log))),
    (&["complex.log1p"], Unary(|z| function(z, Complex::log1p))),
    (&["complex.pow"], Binary(|z, w| function(z, |z| z.pow(w.into())))),
    (&["complex.powi"], Binary(|z, n| function(z, |z| z.pow(z.whole(n))))),
    (&["complex.sin"], Unary(|z| function(z, Complex::sin))),
    (&["complex.cos"], Unary(|z| function(z, Complex::cos))),
    (&["complex.tan"], Unary(|z| function(z, Complex::tan))),
    (&["complex.tanh"], Unary(|z| function(z, Complex::tanh))),
    (&["complex.atan2"], Binary(|z, w| function(z, |z| z.atan2(w.into())))),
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

    /// An integer in this number's type.
    fn whole(self, n: Num<'b>) -> Self {
        Self { re: n.int_to_float(self.re.scalar().into(), Extension::Sign).val, im: self.im.literal(0.0) }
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

fn function<'b>(z: Num<'b>, compute: impl FnOnce(Complex<'b>) -> Complex<'b>) -> Num<'b> {
    let result = uncontracted(z.val, || compute(z.into()));
    let [re, im] = [result.re, result.im].map(|part| Num::from(part).convert_float(z.real().element));
    create(re, im)
}

fn real_function<'b>(z: Num<'b>, compute: impl FnOnce(Complex<'b>) -> Val<'b>) -> Num<'b> {
    Num::from(uncontracted(z.val, || compute(z.into()))).convert_float(z.real().element)
}
