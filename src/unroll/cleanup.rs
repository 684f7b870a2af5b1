//! After the walk: removes the old ops, and the new ones that nothing needs.

use super::unroller::{Cursor, Unroller};
use rustc_hash::FxHashSet;
use spirvify_mlir::{InsertionPoint, Operation, Value};

impl Unroller<'_, '_> {
    pub(super) fn remove_old_ops(&self) {
        // Every op that was replaced is dead.
        let (replaced, mut dead) = (self.replaced.take(), Dead::default());
        for &(op, _) in &replaced {
            dead.add(op);
        }

        // An op that stays gets the whole vectors that it uses.
        for &(op, lengths) in &replaced {
            self.lengths.set(lengths);
            self.cursor.set(Cursor {
                location: op.location(),
                ..self.cursor.get()
            });
            for old in op.results().filter(|&old| dead.is_needed(old)) {
                let vector = self.vectors.borrow()[&old].clone();
                let whole = self.with_cursor_at(InsertionPoint::Before(op), op.block(), || {
                    self.join(&vector, old.ty())
                });
                self.editor.replace_uses(old, whole);
            }
        }

        // Find the unused new ops. Going backwards sees each after all its users.
        let kept = self.kept.take();
        for op in self.removable.take().into_iter().rev() {
            if !op
                .results()
                .any(|result| dead.is_needed(result) || kept.contains(&result))
            {
                dead.add(op);
            }
        }

        for op in dead.outermost {
            self.editor.retire(op);
        }
    }
}

/// The ops to remove.
#[derive(Default)]
struct Dead<'c> {
    outermost: Vec<Operation<'c>>,
    /// With the ops inside them.
    all: FxHashSet<Operation<'c>>,
}

impl<'c> Dead<'c> {
    fn add(&mut self, op: Operation<'c>) {
        if self.all.insert(op) {
            self.outermost.push(op);
            op.walk(|inner| self.all.extend([inner]));
        }
    }

    fn is_needed(&self, value: Value<'c>) -> bool {
        value
            .users()
            .into_iter()
            .any(|user| !self.all.contains(&user))
    }
}
