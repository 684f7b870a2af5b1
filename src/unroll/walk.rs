//! Visits each op after those that dominate it, and makes small ops for one that has an illegal vector.

use super::legality::lengths_at;
use super::merge_blocks::merge_blocks;
use super::signature::Signatures;
use super::unroller::Unroller;
use crate::analysis::target;
use crate::vectors::{self, Backend, VectorOp, Vectors};
use smallvec::SmallVec;
use spirvify_ir::FastMath;
use spirvify_mlir::{InsertionPoint, Operation, Value};
use spirvify_target::Result;
use std::rc::Rc;

impl<'c> Unroller<'_, 'c> {
    pub(super) fn visit_regions(&self, parent: Operation<'c>, signatures: &Signatures<'c>) {
        // An op with its own target has its own legal lengths.
        let outer_lengths = self.lengths.get();
        if [target::TARGET_ENV, target::TARGETS]
            .iter()
            .any(|name| parent.attribute(name).is_some())
        {
            self.lengths.set(lengths_at(parent));
        }

        for region in parent.regions() {
            merge_blocks(self.editor, region);
        }
        for block in parent
            .regions()
            .flat_map(|region| region.blocks_by_dominance())
        {
            self.with_cursor_at(InsertionPoint::EndOf(block), Some(block), || {
                for op in block.operations().collect::<Vec<_>>() {
                    self.move_before(op);
                    if let Err(error) = self.visit(op, signatures) {
                        op.location()
                            .emit_error(&format!("cannot unroll '{}': {error}", op.name()));
                        self.has_failed.set(true);
                    }
                }
            });
        }
        self.lengths.set(outer_lengths);
    }

    fn visit(&self, op: Operation<'c>, signatures: &Signatures<'c>) -> Result<()> {
        let name = op.name();
        match (&*name, signatures.of(op, &name)) {
            ("func.func", Some(split)) => {
                self.visit_regions(self.split_function(op, split), signatures)
            }
            ("func.call", Some(split)) => self.split_call(op, split)?,
            ("func.return", Some(split)) => self.split_return(op, split)?,
            _ if is_elementwise(&name) || VectorOp::named(&name).is_some() => {
                self.unroll(op, &name)?
            }
            _ if op.region_count() > 0 => self.visit_regions(op, signatures),
            _ => {}
        }
        Ok(())
    }

    fn unroll(&self, op: Operation<'c>, name: &str) -> Result<()> {
        if !self.unrolls_bodies || !self.needs_unrolling(op)? {
            return Ok(());
        }

        // Make the small ops.
        let flags = op
            .attribute("fastmath")
            .map(|flags| self.caches.fast_math(flags));
        self.may_reorder
            .set(flags.is_some_and(|flags| flags.contains(FastMath::REASSOC)));
        let results = match VectorOp::named(name) {
            Some(kind) => kind.lower(self, op)?,
            None => self.elementwise(op, name)?,
        };

        // Record the fragments for later ops. The pass removes no dead code of the input.
        if !op.results().any(Value::is_used) {
            self.kept.borrow_mut().extend(
                results
                    .iter()
                    .flat_map(|vector| vector.fragments.iter().copied()),
            );
        }
        self.vectors
            .borrow_mut()
            .extend(op.results().zip(results.into_iter().map(Rc::new)));
        self.replace(op);
        Ok(())
    }

    /// A `vector.mask` counts as one with the op inside it.
    fn needs_unrolling(&self, op: Operation<'c>) -> Result<bool> {
        let masked = op
            .regions()
            .find_map(|region| region.entry()?.first())
            .filter(|inner| inner.next().is_some());
        let values = [op]
            .into_iter()
            .chain(masked)
            .flat_map(|op| op.operands().chain(op.results()));
        let types: SmallVec<_, 8> = values.map(Value::ty).collect();
        let mut has_illegal = false;
        for &ty in &types {
            has_illegal |= self.caches.is_illegal(ty, self.lengths.get())?;
        }
        Ok(has_illegal
            && masked.is_none_or(|inner| VectorOp::named(&inner.name()).is_some())
            && types
                .into_iter()
                .all(|ty| self.caches.can_be_taken_apart(ty)))
    }

    fn elementwise(&self, op: Operation<'c>, name: &str) -> Result<Vectors<Value<'c>>> {
        let operands = op
            .operands()
            .map(|value| self.vector(value))
            .collect::<Result<SmallVec<_, 3>>>()?;
        let results = op
            .results()
            .map(|value| self.type_of(value))
            .collect::<Result<SmallVec<_, 2>>>()?;
        let elements: SmallVec<_, 2> = results.iter().map(|ty| ty.element).collect();
        let attributes = op.attributes();
        Ok(vectors::map(self, &operands, &results, |group| {
            self.apply(name, group, &elements, attributes)
                .results()
                .collect()
        }))
    }
}

/// Constants are split when an op needs their fragments, and so are left out.
fn is_elementwise(name: &str) -> bool {
    name == "vector.fma"
        || name.starts_with("math.")
        || (name.starts_with("arith.") && name != "arith.constant")
}
