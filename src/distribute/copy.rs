//! Copying ops with other values in place of those that they use.

use rustc_hash::FxHashMap;
use spirvify_mlir::{Block, Operation, TypeKind, Value};
use super::emit::{Emit, Values};

#[derive(Default, Clone)]
pub struct Copier<'c>(FxHashMap<Value<'c>, Value<'c>>);

impl<'c> Copier<'c> {
    pub fn bind(&mut self, old: impl IntoIterator<Item = Value<'c>>, new: impl IntoIterator<Item = Value<'c>>) {
        self.0.extend(old.into_iter().zip(new));
    }

    /// A value that nothing stands for stays itself.
    pub fn get(&self, old: Value<'c>) -> Value<'c> {
        self.0.get(&old).copied().unwrap_or(old)
    }

    pub fn op(&mut self, emit: Emit<'_, 'c>, op: Operation<'c>) -> Operation<'c> {
        let copy = emit.at.editor.copy_op(op, emit.at.at);
        copy.visit( |user| {
            for (position, operand) in user.operands().enumerate() {
                emit.at.editor.set_operand(user, position, self.get(operand));
            }
        });
        self.bind(op.results(), copy.results());
        copy
    }

    /// Copies all but the terminator, and returns what that yields.
    pub fn block(&mut self, emit: Emit<'_, 'c>, block: Block<'c>, arguments: &[Value<'c>]) -> Values<'c> {
        self.bind(block.arguments(), arguments.iter().copied());
        for op in statements(block) {
            self.op(emit, op);
        }
        self.yielded(block)
    }

    pub fn yielded(&self, block: Block<'c>) -> Values<'c> {
        block.terminator().into_iter().flat_map(Operation::operands).map(|value| self.get(value)).collect()
    }
}

/// The ops of a block, without its terminator.
pub fn statements(block: Block<'_>) -> impl Iterator<Item = Operation<'_>> {
    block.operations().filter(|op| op.next().is_some())
}



/// The operands of an op and of all those inside it.
pub fn used_by(op: Operation<'_>) -> Values<'_> {
    let mut used = Vec::new();
    op.visit( |user| used.extend(user.operands()));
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
        ("memref", _) => op.results().next().is_some_and(is_memref) && name != "memref.load",
        _ => false,
    };
    computes && op.region_count() == 0 && op.result_count() > 0
}
