//! Rounding to a whole number.
//!
//! The result always has the operand's sign, also when it is zero. Some drivers lose that sign even under
//! `SignedZeroInfNanPreserve`, so it is copied from the operand's bits, where no float rewrite reaches it:
//!
//! ```text
//! math.roundeven %x : f32   =>   r = RoundEven x
//!                                float((bits(r) & 0x7fffffff) | (bits(x) & 0x80000000))
//! ```

use crate::numbers::float_bits::FloatBits;
use crate::numbers::num::Num;
use spirvify_ir::{FastMath, Op, Val};

/// A format of 16 bits or more has the whole numbers next to each of its values; a smaller one may not.
pub fn whole<'b>(x: Num<'b>, round: fn(Val<'b>) -> Val<'b>) -> Num<'b> {
    if x.width() >= 16 { x.with(round(x.val)) } else { x.rounded(round(x.val)) }
}

pub fn floor(x: Val<'_>) -> Val<'_> {
    keep_sign(x.unary(Op::Floor), x)
}

pub fn ceil(x: Val<'_>) -> Val<'_> {
    keep_sign(x.unary(Op::Ceil), x)
}

pub fn half_to_even(x: Val<'_>) -> Val<'_> {
    keep_sign(x.unary(Op::RoundEven), x)
}

pub fn towards_zero(x: Val<'_>) -> Val<'_> {
    if is_sign_at_risk(x) {
        return x.abs().unary(Op::Floor).with_sign_of(x);
    }
    x.less(0.0).select(x.unary(Op::Ceil), x.unary(Op::Floor))
}

/// GLSL's `Round` may break a tie either way, and adding a half first would round 0.49999997 up.
pub fn half_away(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let whole = size.unary(Op::Floor);
    let nearest = whole.except((size - whole).at_least(0.5), whole + 1.0);
    if is_sign_at_risk(x) { nearest.with_sign_of(x) } else { nearest.signed_like(x) }
}

fn keep_sign<'b>(rounded: Val<'b>, x: Val<'b>) -> Val<'b> {
    if is_sign_at_risk(x) { rounded.with_sign_of(x) } else { rounded }
}

/// Whether the sign of a zero matters, and the driver may lose it.
fn is_sign_at_risk(x: Val<'_>) -> bool {
    x.b.flavor().rewrites_floats && !x.b.fast_math().contains(FastMath::NSZ)
}
