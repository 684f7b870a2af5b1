//! Rounding to a whole number, where no instruction does it. GLSL's `Round` may break a tie either way.

use crate::spirv::{Op, Val};

pub fn towards_zero(x: Val<'_>) -> Val<'_> {
    x.less(0.0).select(x.unary(Op::Ceil), x.unary(Op::Floor))
}

/// Adding a half first would round 0.49999997 up.
pub fn half_away(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let whole = size.unary(Op::Floor);
    whole.except((size - whole).at_least(0.5), whole + 1.0).signed_like(x)
}
