//! Copying ops with other values in place of those that they use.

use super::emit::{Emit, Values};
use super::query::statements;
use rustc_hash::FxHashMap;
use spirvify_mlir::{Block, Operation, Value};

/// Maps old values to new ones while it copies, as MLIR's `IRMapping` does.
#[derive(Default, Clone)]
pub struct Copier<'c>(FxHashMap<Value<'c>, Value<'c>>);

impl<'c> Copier<'c> {
    pub fn bind(
        &mut self,
        old: impl IntoIterator<Item = Value<'c>>,
        new: impl IntoIterator<Item = Value<'c>>,
    ) {
        self.0.extend(old.into_iter().zip(new));
    }

    /// A value that nothing stands for stays itself.
    pub fn get(&self, old: Value<'c>) -> Value<'c> {
        self.0.get(&old).copied().unwrap_or(old)
    }

    /// Copies an op with its regions. From then on, the results of the copy stand for its own.
    pub fn op(&mut self, emit: Emit<'_, 'c>, op: Operation<'c>) -> Operation<'c> {
        let copy = emit.at.editor.copy_op(op, emit.at.at);
        copy.visit(|user| {
            for (position, operand) in user.operands().enumerate() {
                emit.at
                    .editor
                    .set_operand(user, position, self.get(operand));
            }
        });
        self.bind(op.results(), copy.results());
        copy
    }

    /// Copies all but the terminator, and returns what that yields.
    pub fn block(
        &mut self,
        emit: Emit<'_, 'c>,
        block: Block<'c>,
        arguments: &[Value<'c>],
    ) -> Values<'c> {
        self.bind(block.arguments(), arguments.iter().copied());
        for op in statements(block) {
            self.op(emit, op);
        }
        self.yielded(block)
    }

    pub fn yielded(&self, block: Block<'c>) -> Values<'c> {
        block
            .terminator()
            .into_iter()
            .flat_map(Operation::operands)
            .map(|value| self.get(value))
            .collect()
    }
}
