//! Polynomials that approximate the smooth part of each function.
//!
//! Each interpolates its function at Chebyshev nodes (`mpmath.chebyfit`, 80 digits). Intervals that
//! come from a range reduction were widened by 1%.

use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{Ty, Val};

/// Coefficients for f32 and for f64, highest power first.
pub struct Polynomial(&'static [f64], &'static [f64]);

impl Polynomial {
    pub fn at<'b>(&self, x: Val<'b>) -> Val<'b> {
        let coefficients = x.by_precision(self.0, self.1);
        if !x.b.target().has_scalar(x.scalar()) {
            return in_a_loop(coefficients, x);
        }
        coefficients[1..]
            .iter()
            .fold(x.literal(coefficients[0]), |sum, &coefficient| {
                sum.mul_add(x, coefficient)
            })
    }
}

/// In software each step is hundreds of instructions, which a driver would inline for each coefficient.
fn in_a_loop<'b>(coefficients: &[f64], x: Val<'b>) -> Val<'b> {
    let constants: Vec<_> = coefficients.iter().map(|&it| x.literal(it)).collect();
    let (first, rest) = constants.split_at(1);
    let count = x.b.integer(Ty::I32, rest.len() as i64);
    x.b.repeat(count, first, |step, sum| {
        let coefficient = step.pick_from(rest).expect("two or more coefficients");
        [sum[0].mul_add(x, coefficient)].into()
    })[0]
}

/// (e^r - 1 - r) / r^2 for |r| up to ln(2) / 2.
#[rustfmt::skip]
pub const EXP: Polynomial = Polynomial(
    &[0.0013926927, 0.008363774, 0.04166655, 0.16666573, 0.5],
    &[2.091538611701759e-09, 2.5106274733573296e-08, 2.755727199952128e-07, 2.755725283351691e-06,
      2.480158732677524e-05, 0.00019841269876864356, 0.001388888888888345, 0.008333333333325544, 0.04166666666666667,
      0.1666666666666667, 0.5],
);

/// (2 atanh(s) - 2 s) / s^3 in z = s^2, for |s| up to 3 - sqrt(8).
#[rustfmt::skip]
pub const LOG: Polynomial = Polynomial(
    &[0.29590318, 0.3998855, 0.66666687],
    &[0.1463003136412286, 0.15330617306743305, 0.18182922513515942, 0.22222210674238516, 0.28571428628810996,
      0.3999999999989322, 0.666666666666667],
);

/// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, likewise.
#[rustfmt::skip]
pub const LOG_TAIL: Polynomial = Polynomial(
    &[0.23056652, 0.2856205, 0.40000015],
    &[0.11735818855512968, 0.11705021567538627, 0.13334850282547114, 0.1538459412012637, 0.18181818343316125,
      0.2222222222162076, 0.28571428571429425, 0.4],
);

/// (sin(r) - r) / r^3 in z = r^2, for |r| up to pi / 4.
#[rustfmt::skip]
pub const SIN: Polynomial = Polynomial(
    &[-0.00019585373, 0.008332737, -0.16666664],
    &[-7.586094789672621e-13, 1.6058521349954986e-10, -2.5052106167335705e-08, 2.7557319219150783e-06,
      -0.00019841269841264821, 0.008333333333333331, -0.16666666666666666],
);

/// (cos(r) - 1) / r^2, likewise.
#[rustfmt::skip]
pub const COS: Polynomial = Polynomial(
    &[2.4460433e-05, -0.0013887563, 0.04166665, -0.5],
    &[-1.1366975624675068e-11, 2.0875869296436163e-09, -2.7557315455750886e-07, 2.4801587293373488e-05,
      -0.0013888888888880361, 0.04166666666666664, -0.5],
);

/// (atan(t) - t) / t^3 in z = t^2, for |t| up to 1.
#[rustfmt::skip]
pub const ATAN: Polynomial = Polynomial(
    &[-0.0023869972, 0.013507771, -0.03587154, 0.06250169, -0.0865688, 0.110337645, -0.14278568, 0.1999974,
      -0.3333333],
    &[-1.1832505417555692e-05, 0.0001368724853148122, -0.0007518472526973822, 0.002622977891906089,
      -0.006575683344151699, 0.012756172907694298, -0.020238706986393514, 0.027567942297344678, -0.033750132001619734,
      0.03872640214042632, -0.04308119655330471, 0.04752086773576656, -0.05261265735709454, 0.05882074956371294,
      -0.06666636435777692, 0.07692305354678655, -0.09090908969557403, 0.11111111107234799, -0.14285714285648404,
      0.19999999999999554, -0.3333333333333333],
);

/// erf(x) / x - 1 in z = x^2, for |x| up to 1.
#[rustfmt::skip]
pub const ERF: Polynomial = Polynomial(
    &[7.875875e-05, -0.00080168643, 0.0051890872, -0.026854211, 0.11283594, -0.37612626, 0.12837917],
    &[-7.795898827002142e-10, 1.3720064546777686e-08, -1.6208483801871705e-07, 1.6447424703317362e-06,
      -1.492473690741966e-05, 0.00012055294904839707, -0.0008548325975389692, 0.0052239776071164225,
      -0.02686617064323777, 0.11283791670945006, -0.37612638903183543, 0.12837916709551256],
);

/// (1 + 2 x) e^(x^2) erfc(x) - 1 in t = (x - 2) / (x + 2), for x from 0 to 28.
#[rustfmt::skip]
pub const ERFC: Polynomial = Polynomial(
    &[0.000116414725, -0.00022020935, -0.0013124351, 0.00110604, 0.008634759, -0.00797845, -0.054197557, 0.16404325,
      -0.16603242, -0.09276348, 0.2769784],
    &[-1.1225079560079542e-08, -1.8814429584217265e-08, 8.028066214142342e-08, 2.06503387005505e-07,
      -1.1376353338625637e-07, -8.938440628902959e-07, -8.560851436341329e-07, 1.5343422926172136e-06,
      5.335814855527155e-06, 3.702100468479016e-06, -1.3545170076052605e-05, -3.6422667257056416e-05,
      -1.4933440984372365e-06, 0.0001510395541652959, 0.00020636374058972265, -0.00045434097127884367,
      -0.001456813478747402, 0.0012713389871688622, 0.008722653838032024, -0.008034015083980002, -0.05422000099045579,
      0.16405128003349095, -0.1660303976153156, -0.09276382658574643, 0.2769783815525288],
);

/// A first guess at the cube root of a number from 1 to 8.
#[rustfmt::skip]
pub const CBRT: Polynomial = Polynomial(
    &[-0.00028821995, 0.0069891694, -0.0679728, 0.41218147, 0.6538963],
    &[-0.0002882199346276574, 0.0069891694835587225, -0.06797280035500547, 0.4121814779629245, 0.6538962985569791],
);
