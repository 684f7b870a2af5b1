//! Gives a function its planned signature, at its definition, returns and calls.
//!
//! ```text
//! %r = func.call @f(%a) : (vector<8xf32>) -> vector<6xf32>    ->    %r0, %r1 = func.call @f(%a0, %a1)
//! ```

use super::legality::lengths_at;
use super::signature::{Slot, Split, types_of};
use super::unroller::Unroller;
use crate::vectors::{Backend, Vector, regroup};
use spirvify_mlir::{Inserter, InsertionPoint, Operation, Value};
use spirvify_target::Result;
use std::rc::Rc;

impl<'c> Unroller<'_, 'c> {
    /// Returns the function that takes the place of `old`.
    pub(super) fn split_function(&self, old: Operation<'c>, split: &Split<'c>) -> Operation<'c> {
        let inserter = Inserter {
            editor: self.editor,
            location: old.location(),
            at: InsertionPoint::Before(old),
        };
        let new = inserter.container("func.func", &split.attributes(old));
        let entry = new.body(0);
        let mut arguments = Vec::new();
        for (argument, slot) in old.body(0).arguments().zip(&split.inputs) {
            let mut parts = slot
                .types()
                .iter()
                .map(|&ty| self.editor.add_argument(entry, ty, argument.location()));
            if slot.parts.is_none() {
                arguments.extend(parts);
                continue;
            }
            // An old op holds the place of a split argument, and is joined like any other if that is needed.
            let inserter = Inserter {
                location: argument.location(),
                at: InsertionPoint::EndOf(entry),
                ..inserter
            };
            let placeholder = inserter.create(
                "builtin.unrealized_conversion_cast",
                &[],
                &[slot.ty],
                &[],
                0,
            );
            self.receive(placeholder.result(0), slot, &mut parts);
            self.replaced
                .borrow_mut()
                .push((placeholder, lengths_at(old)));
            arguments.push(placeholder.result(0));
        }
        self.editor.replace_function(old, new, &arguments);
        new
    }

    pub(super) fn split_call(&self, old: Operation<'c>, split: &Split<'c>) -> Result<()> {
        let (operands, attributes) = (
            self.split_operands(old, &split.inputs)?,
            self.dictionary(&split.attributes(old)),
        );
        let mut parts = self
            .create(
                "func.call",
                &operands,
                &types_of(&split.results),
                attributes,
                0,
            )
            .results();
        for (result, slot) in old.results().zip(&split.results) {
            self.receive(result, slot, &mut parts);
        }
        self.replace(old);
        Ok(())
    }

    pub(super) fn split_return(&self, old: Operation<'c>, split: &Split<'c>) -> Result<()> {
        self.create(
            "func.return",
            &self.split_operands(old, &split.results)?,
            &[],
            old.attributes(),
            0,
        );
        self.replace(old);
        Ok(())
    }

    /// Takes what stands for `old` from the front of `values`.
    fn receive(
        &self,
        old: Value<'c>,
        slot: &Slot<'c>,
        values: &mut impl Iterator<Item = Value<'c>>,
    ) {
        let mut next = || values.next().expect("a value for each type");
        match &slot.parts {
            Some(parts) => {
                let vector = Vector::build(parts.ty.clone(), parts.width, |_| next());
                self.vectors.borrow_mut().insert(old, Rc::new(vector));
            }
            None => self.editor.replace_uses(old, next()),
        }
    }

    /// The operands of `op`, split.
    fn split_operands(&self, op: Operation<'c>, slots: &[Slot<'c>]) -> Result<Vec<Value<'c>>> {
        let mut values = Vec::new();
        for (value, slot) in op.operands().zip(slots) {
            match &slot.parts {
                None => values.push(value),
                Some(parts) if self.unrolls_bodies && self.is_split_or_constant(value) => {
                    let vector = self.vector(value)?;
                    values.extend(
                        regroup(self, &vector, parts.width)
                            .fragments
                            .iter()
                            .map(|&part| self.as_vector(part)),
                    );
                }
                Some(parts) => {
                    values.extend(self.cut(value, parts.ty.clone(), parts.width).fragments)
                }
            }
        }
        Ok(values)
    }

    fn is_split_or_constant(&self, value: Value<'c>) -> bool {
        self.vectors.borrow().contains_key(&value) || self.is_constant(value)
    }
}
