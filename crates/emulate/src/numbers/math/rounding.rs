//! Rounding to a whole number. GLSL's `Round` may break a tie either way.

use crate::numbers::Num;
use crate::numbers::float_bits::FloatBits;
use spirvify_ir::{Op, Val};

/// A format of 16 bits or more has the whole numbers next to each of its values; a smaller one may not.
pub fn whole<'b>(x: Num<'b>, round: fn(Val<'b>) -> Val<'b>) -> Num<'b> {
    if x.width() >= 16 { x.with(round(x.val)) } else { x.rounded(round(x.val)) }
}

pub fn towards_zero(x: Val<'_>) -> Val<'_> {
    x.less(0.0).select(x.unary(Op::Ceil), x.unary(Op::Floor))
}

/// Adding a half first would round 0.49999997 up.
pub fn half_away(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let whole = size.unary(Op::Floor);
    whole.except((size - whole).at_least(0.5), whole + 1.0).signed_like(x)
}
