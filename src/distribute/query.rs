//! Questions about ops that several stages of the pass ask.

use crate::analysis::launches::has_launch;
use crate::analysis::sizes::constant_index;
use crate::analysis::types::FromMlir;
use spirvify_mlir::{Block, Operation, Type, TypeKind, Value};
use spirvify_types::{Slots, VectorType};

/// Marks a loop that the host repeats: one from 0 in steps of 1 that carries nothing and whose counter is unused.
pub const REPEATED: &str = "spirvify.repeated";

pub fn has_nest(op: Operation<'_>) -> bool {
    op.contains(|op| {
        matches!(
            &*op.name(),
            "scf.parallel" | "scf.forall" | "affine.parallel"
        )
    })
}

/// Whether an op holds a nest or a launch.
pub fn has_work(op: Operation<'_>) -> bool {
    has_nest(op) || has_launch(op)
}

/// How often the host repeats the body of this op, if it does.
pub fn rounds(op: Operation<'_>) -> Option<i64> {
    op.attribute(REPEATED)
        .and_then(|_| constant_index(op.operand(1)))
}

/// The ops of a function and of the loops that its host repeats, in order.
pub fn top_level(body: Block<'_>) -> Vec<Operation<'_>> {
    let mut ops = Vec::new();
    for op in statements(body) {
        match rounds(op) {
            Some(_) => ops.extend(top_level(op.body(0))),
            None => ops.push(op),
        }
    }
    ops
}

/// Whether a value of this type can be the element of a scratch buffer.
pub fn fits_in_buffer(ty: Type<'_>) -> bool {
    let is_packed = |numbers: VectorType| {
        numbers.shape.is_empty() || Slots::of(&numbers).bits == numbers.element.width()
    };
    !matches!(ty.kind(), TypeKind::Tensor { .. })
        && VectorType::from_type(ty)
            .ok()
            .flatten()
            .is_some_and(is_packed)
}

/// The ops of a block, without its terminator.
pub fn statements(block: Block<'_>) -> impl Iterator<Item = Operation<'_>> {
    block.operations().filter(|op| op.next().is_some())
}

/// The operands of an op and of all those inside it.
pub fn used_by(op: Operation<'_>) -> Vec<Value<'_>> {
    let mut used = Vec::new();
    op.visit(|user| used.extend(user.operands()));
    used
}

/// Whether an op gives the same results wherever and however often it runs.
pub fn is_pure(op: Operation<'_>) -> bool {
    let name = op.name();
    let is_memref = |value: Value| matches!(value.ty().kind(), TypeKind::MemRef { .. });
    let computes = match name.split_once('.').unwrap_or_default() {
        ("arith" | "math" | "index" | "complex" | "ub" | "tensor", _) => true,
        ("vector" | "affine", _) => !op.operands().any(is_memref),
        ("memref", "alloc" | "alloca" | "realloc") => false,
        ("memref", "dim" | "rank") => true,
        // It reads the sizes that its type leaves open from a buffer.
        ("memref", "reshape") => {
            matches!(op.result(0).ty().kind(), TypeKind::MemRef { shape, .. } if !shape.contains(&None))
        }
        ("memref", _) => op.results().next().is_some_and(is_memref) && name != "memref.load",
        _ => false,
    };
    computes && op.region_count() == 0 && op.result_count() > 0
}
