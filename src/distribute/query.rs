//! Questions about ops that several stages of the pass ask.

use crate::analysis::sizes::constant_index;
use crate::analysis::types::FromMlir;
use spirvify_mlir::{Block, Operation, Type, TypeKind};
use spirvify_types::{Slots, VectorType};
use super::copy::statements;

/// Marks a loop that the host repeats: one from 0 in steps of 1 that carries nothing and whose counter is unused.
pub const REPEATED: &str = "spirvify.repeated";

pub fn has_nest(op: Operation<'_>) -> bool {
    op.contains(|op| matches!(&*op.name(), "scf.parallel" | "scf.forall" | "affine.parallel"))
}

/// How often the host repeats the body of this op, if it does.
pub fn rounds(op: Operation<'_>) -> Option<i64> {
    op.attribute(REPEATED).and_then(|_| constant_index(op.operand(1)))
}

/// The ops of a function and of the loops that its host repeats, in order.
pub fn top_level(body: Block<'_>) -> Vec<Operation<'_>> {
    statements(body).flat_map(|op| if rounds(op).is_some() { top_level(op.body(0)) } else { vec![op] }).collect()
}

/// Whether a value of this type can be the element of a scratch buffer.
pub fn fits_in_buffer(ty: Type<'_>) -> bool {
    let is_packed = |numbers: VectorType| numbers.shape.is_empty() || Slots::of(&numbers).bits == numbers.element.width();
    !matches!(ty.kind(), TypeKind::Tensor { .. }) && VectorType::from_type(ty).ok().flatten().is_some_and(is_packed)
}
