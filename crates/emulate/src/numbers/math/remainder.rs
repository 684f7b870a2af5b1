//! `arith.remf`, which is exact. `OpFRem` may divide and round, on Vulkan and on OpenCL, and so be wrong for large
//! quotients.
//!
//! ```text
//! x = m 2^e, y = n 2^f, with whole m and n   =>   ((m << (e - f)) mod n) 2^f
//! ```

use crate::numbers::float_bits::FloatBits;
use crate::numbers::num::{Extension, Num};
use spirvify_ir::{Op, Val};
use spirvify_types::Element;

/// A number's size as a whole significand, in an integer of the float's width, and an i32 exponent.
pub fn whole_significand(x: Val<'_>) -> (Num<'_>, Val<'_>) {
    let ((significand, exponent), places) = (x.decomposed(1.0), x.digits() - 1);
    let whole = Num::from(significand * 2_f64.powi(places));
    (
        whole.float_to_int(Element::Int(whole.width()), Extension::Zero),
        exponent - places,
    )
}

pub fn remainder<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    let ((dividend, exponent), (divisor, unit)) = (whole_significand(x), whole_significand(y));
    let spare_bits = dividend.width() as i32 - x.digits();
    let whole = shifted_remainder(dividend, (exponent - unit).max(0), divisor, spare_bits);
    let result = whole
        .int_to_float(x.scalar().into(), Extension::Zero)
        .val
        .scaled_gradually(unit)
        .signed_like(x);
    result
        .except(exponent.less(unit) | x.is_zero(), x)
        .except(!x.is_finite() | y.is_zero() | y.is_nan(), f64::NAN)
}

/// `(dividend << shift) % divisor`, taking as much of the shift at a time as there is room for.
fn shifted_remainder<'b>(
    dividend: Num<'b>,
    shift: Val<'b>,
    divisor: Num<'b>,
    spare_bits: i32,
) -> Num<'b> {
    let reduce = |state: &[Val<'b>]| {
        let step = state[1].min(spare_bits);
        let amount = Num::from(step).resize(dividend.element, Extension::Zero);
        let rest = dividend
            .with(state[0])
            .int(Op::ShiftLeftLogical, amount)
            .int(Op::UMod, divisor);
        [rest.val, state[1] - step][..].into()
    };
    let start = [dividend.int(Op::UMod, divisor).val, shift];
    dividend.with(
        shift
            .b
            .loop_while(&start, |state| state[1].greater(0).any(), reduce)[0],
    )
}
