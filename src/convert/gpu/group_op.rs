//! Reductions by SPIR-V's own group instructions.
//!
//! On Vulkan these take integers of 32 bits only, unless a feature is on that no capability stands
//! for. So narrower numbers are widened, and wider integers are left to the caller.

use super::exchange::map_words;
use crate::convert::lowering::Lowering;
use spirv::{GroupOperation, Scope};
use spirvify_emulate::numbers::Combiner::*;
use spirvify_emulate::numbers::{Combiner, Extension, Num};
use spirvify_ir::{FastMath, Modifiers, Op, Ty, Val, Vals};
use spirvify_target::{Capability, Scalar};
use spirvify_types::Element;

/// Who reduces together.
#[derive(Clone, Copy)]
pub struct Group {
    pub scope: Scope,
    /// The size of each run of neighbouring lanes that reduces by itself.
    pub cluster: Option<u32>,
}

impl Group {
    pub fn whole(scope: Scope) -> Self {
        Self {
            scope,
            cluster: None,
        }
    }

    fn apply<'b>(self, op: Op, value: Val<'b>) -> Val<'b> {
        let (b, scope) = (value.b, self.scope);
        let operation = Some(if self.cluster.is_some() {
            GroupOperation::ClusteredReduce
        } else {
            GroupOperation::Reduce
        });
        let operands: Vals = [value]
            .into_iter()
            .chain(self.cluster.map(|size| b.integer(Ty::I32, size.into())))
            .collect();
        b.effect(
            op,
            value.ty(),
            &operands,
            b.module.detail(Modifiers::Group { scope, operation }),
        )
    }
}

impl<'b> Lowering<'b, '_> {
    /// `None` if the target has no instruction for it; nothing was built then.
    pub(super) fn group_reduction(
        &self,
        group: Group,
        how: Combiner,
        value: Num<'b>,
    ) -> Option<Num<'b>> {
        let target = self.b.target();
        if !target.has(Capability::GroupNonUniformArithmetic)
            || group.cluster.is_some() && !target.has(Capability::GroupNonUniformClustered)
            || value.element.is_soft_f64(target)
        {
            None
        } else if value.element.is_float() {
            self.reduce_floats(group, how, value)
        } else {
            reduce_integers(group, how, value)
        }
    }

    fn reduce_floats(&self, group: Group, how: Combiner, value: Num<'b>) -> Option<Num<'b>> {
        let wide = value.widened().val;
        let is_plain = self
            .reduction_flags()
            .contains(FastMath::NNAN | FastMath::NSZ);
        let reduced = match how {
            Add => group.apply(Op::GroupNonUniformFAdd, wide),
            Mul => group.apply(Op::GroupNonUniformFMul, wide),
            Minimum | MinNumber if is_plain => group.apply(Op::GroupNonUniformFMin, wide),
            _ if is_plain => group.apply(Op::GroupNonUniformFMax, wide),
            _ if wide.scalar() == Scalar::F32 => extremum_by_bits(group, how, wide),
            _ => return None,
        };
        Some(Num::from(reduced).convert_float(value.element))
    }
}

/// The float instructions say nothing of the sign of zero, or of a group with only NaNs. Integers that are
/// ordered as the floats are have neither gap, and both of their ends are NaNs, of which one wins and one loses.
fn extremum_by_bits<'b>(group: Group, how: Combiner, float: Val<'b>) -> Val<'b> {
    let flip_negatives = |bits: Val<'b>| bits ^ (bits.shift_right_signed(31) & i32::MAX);
    let key = flip_negatives(float.bitcast(Scalar::I32));
    let nan = if matches!(how, Maximum | MinNumber) {
        i32::MAX
    } else {
        i32::MIN
    };
    let op = if matches!(how, Minimum | MinNumber) {
        Op::GroupNonUniformSMin
    } else {
        Op::GroupNonUniformSMax
    };
    flip_negatives(group.apply(op, float.is_nan().select(key.literal(nan), key)))
        .bitcast(Scalar::F32)
}

fn reduce_integers(group: Group, how: Combiner, value: Num<'_>) -> Option<Num<'_>> {
    let (op, extension) = match how {
        Add => (Op::GroupNonUniformIAdd, Extension::Any),
        Mul => (Op::GroupNonUniformIMul, Extension::Any),
        And => (Op::GroupNonUniformBitwiseAnd, Extension::Any),
        Or => (Op::GroupNonUniformBitwiseOr, Extension::Any),
        Xor => (Op::GroupNonUniformBitwiseXor, Extension::Any),
        MinSigned => (Op::GroupNonUniformSMin, Extension::Sign),
        MaxSigned => (Op::GroupNonUniformSMax, Extension::Sign),
        MinUnsigned => (Op::GroupNonUniformUMin, Extension::Zero),
        _ => (Op::GroupNonUniformUMax, Extension::Zero),
    };
    let through = |element| {
        let wide = value.resize(element, extension);
        wide.with(group.apply(op, wide.val))
            .resize(value.element, Extension::Any)
    };
    match value.width() {
        ..=32 => Some(through(Element::I32)),
        ..=64 if value.b().flavor().groups_take_any_type && !value.val.is_bundle() => {
            Some(through(Element::Int(64)))
        }
        _ => matches!(how, And | Or | Xor).then(|| map_words(value, |word| group.apply(op, word))),
    }
}
