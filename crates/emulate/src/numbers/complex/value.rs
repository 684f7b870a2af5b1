//! Complex numbers, their sums and their products.
//!
//! ```text
//! complex.mul (a + bi), (c + di)   =>   [a * c - b * d, b * c + a * d]
//! ```

use crate::numbers::num::Num;
use spirvify_ir::Op::{self, FAdd, FMul, FSub};
use spirvify_ir::Val;
use spirvify_types::Element;

pub fn create<'b>(re: Num<'b>, im: Num<'b>) -> Num<'b> {
    Num::from_parts(Element::Complex(re.format()), &[re.val, im.val])
}

impl<'b> Num<'b> {
    pub fn real(self) -> Self {
        Self {
            val: self.val.operand(0),
            element: Element::Float(self.format()),
        }
    }

    pub fn imaginary(self) -> Self {
        Self {
            val: self.val.operand(1),
            element: Element::Float(self.format()),
        }
    }

    pub(super) fn partwise(self, op: Op, other: Self) -> Self {
        create(
            self.real().float(op, other.real()),
            self.imaginary().float(op, other.imaginary()),
        )
    }

    pub(super) fn complex_product(self, other: Self) -> Self {
        let (a, b, c, d) = (
            self.real(),
            self.imaginary(),
            other.real(),
            other.imaginary(),
        );
        create(
            a.float(FMul, c).float(FSub, b.float(FMul, d)),
            b.float(FMul, c).float(FAdd, a.float(FMul, d)),
        )
    }

    pub(super) fn complex_equals(self, other: Self) -> Val<'b> {
        self.real().val.equals(other.real().val)
            & self.imaginary().val.equals(other.imaginary().val)
    }
}

/// A complex number whose parts are f32 or f64.
#[derive(Clone, Copy)]
pub struct Complex<'b> {
    pub re: Val<'b>,
    pub im: Val<'b>,
}

impl<'b> From<Num<'b>> for Complex<'b> {
    fn from(z: Num<'b>) -> Self {
        Self {
            re: z.real().widened().val,
            im: z.imaginary().widened().val,
        }
    }
}

impl<'b> Complex<'b> {
    pub(super) fn literal(self, re: f64, im: f64) -> Self {
        Self {
            re: self.re.literal(re),
            im: self.im.literal(im),
        }
    }

    pub(super) fn map(self, transform: impl Fn(Val<'b>) -> Val<'b>) -> Self {
        Self {
            re: transform(self.re),
            im: transform(self.im),
        }
    }

    pub(super) fn except(self, condition: Val<'b>, replacement: Self) -> Self {
        Self {
            re: self.re.except(condition, replacement.re),
            im: self.im.except(condition, replacement.im),
        }
    }

    pub(super) fn is_real(self, value: f64) -> Val<'b> {
        self.re.equals(value) & self.im.equals(0.0)
    }

    pub(super) fn has_infinity(self) -> Val<'b> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    pub(super) fn times_i(self) -> Self {
        Self {
            re: -self.im,
            im: self.re,
        }
    }

    pub(super) fn over_i(self) -> Self {
        Self {
            re: self.im,
            im: -self.re,
        }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            re: self.re + other.re,
            im: self.im + other.im,
        }
    }

    pub(super) fn times(self, other: Self) -> Self {
        let [z, w] = [self, other].map(|z| create(z.re.into(), z.im.into()));
        z.complex_product(w).into()
    }

    pub(super) fn conjugate(self) -> Self {
        Self {
            im: -self.im,
            ..self
        }
    }
}
