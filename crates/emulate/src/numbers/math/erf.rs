//! The error function and its complement.
//!
//! ```text
//! erfc(x)   =>   e^(-x^2) (1 + p((x - 2) / (x + 2))) / (2 x + 1)
//! erf(x)    =>   x + x q(x^2) below 1, and 1 - erfc(x) from there on
//! ```

use super::exp::{Exponential, exp};
use super::native::has_opencl_functions;
use super::pair::Pair;
use super::polynomial;
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{Op, Val};

/// Beyond this the complement has vanished, even in f64.
const LIMIT: f64 = 28.0;

pub fn erf(x: Val<'_>) -> Val<'_> {
    if has_opencl_functions(x) {
        return x.unary(Op::Erf);
    }
    let size = x.abs().capped(LIMIT);
    let square = size * size;
    let far = x.literal(1.0) - scaled_complement(size) * exp(-square);
    far.except(
        size.less(1.0),
        size.mul_add(polynomial::ERF.at(square), size),
    )
    .signed_like(x)
}

pub fn erfc(x: Val<'_>) -> Val<'_> {
    let size = x.abs().capped(LIMIT);
    // The exponential magnifies the square's rounding error, so that is carried along.
    let tail = Exponential::of_pair(Pair::product(size, -size)).times(scaled_complement(size));
    tail.except(x.less(0.0), x.literal(2.0) - tail)
}

/// e^(x^2) erfc(x), for `x` from 0 to [`LIMIT`].
fn scaled_complement(x: Val<'_>) -> Val<'_> {
    (polynomial::ERFC.at((x - 2.0) / (x + 2.0)) + 1.0) / x.mul_add(2.0, 1.0)
}
