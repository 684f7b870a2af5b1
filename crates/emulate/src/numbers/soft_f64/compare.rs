//! Comparisons, none of which holds for a NaN. Apart from the sign, floats are ordered as their bits are.
//!
//! ```text
//! -2.0 < 1.0   =>   -0x4000000000000000 < 0x3ff0000000000000
//! ```

use super::double::Double;
use crate::numbers::limbs::arithmetic as limbs;
use spirvify_ir::{Val, Vals};

pub fn equal<'b>(x: Double<'b>, y: Double<'b>) -> Val<'b> {
    let have_same_bits = x.low.equals(y.low) & x.high.equals(y.high);
    (have_same_bits & !x.is_nan()) | (x.is_zero() & y.is_zero())
}

pub fn less<'b>(x: Double<'b>, y: Double<'b>) -> Val<'b> {
    limbs::less(&as_integer(x), &as_integer(y), true) & are_ordered(x, y)
}

pub fn at_most<'b>(x: Double<'b>, y: Double<'b>) -> Val<'b> {
    !limbs::less(&as_integer(y), &as_integer(x), true) & are_ordered(x, y)
}

pub fn less_or_greater<'b>(x: Double<'b>, y: Double<'b>) -> Val<'b> {
    !equal(x, y) & are_ordered(x, y)
}

/// A NaN loses, as on OpenCL.
pub fn min<'b>(x: Double<'b>, y: Double<'b>) -> Double<'b> {
    x.except(less(y, x) | x.is_nan(), y)
}

pub fn max<'b>(x: Double<'b>, y: Double<'b>) -> Double<'b> {
    x.except(less(x, y) | x.is_nan(), y)
}

fn are_ordered<'b>(x: Double<'b>, y: Double<'b>) -> Val<'b> {
    !(x.is_nan() | y.is_nan())
}

/// Signed integers that are ordered as the floats are. Both zeros give 0.
fn as_integer(x: Double<'_>) -> Vals<'_> {
    limbs::negated_if(x.is_negative(), &x.abs().limbs())
}
