//! Rearranging whole functions and other symbols.

use super::{Attribute, Block, Editor, InsertionPoint, Location, NewOp, Operation, Region, Type, Value, string_ref};
use mlir_sys::*;
use std::borrow::Cow;

impl<'c> Operation<'c> {
    pub fn symbol_name(self) -> Option<Cow<'c, str>> {
        self.attribute("sym_name")?.as_string()
    }

    /// The ops with this name directly inside a module.
    pub fn children_named(self, name: &str) -> Vec<Self> {
        self.body(0).operations().filter(|op| op.name() == name).collect()
    }
}

/// Creates ops by name at one place, for code that makes too few to be worth caching names.
#[derive(Clone, Copy)]
pub struct Inserter<'e, 'c> {
    pub editor: &'e Editor<'c>,
    pub location: Location<'c>,
    pub at: InsertionPoint<'c>,
}

impl<'c> Inserter<'_, 'c> {
    pub fn op(self, name: &str, operands: &[Value<'c>], attributes: &[(&str, Attribute<'c>)]) -> Operation<'c> {
        self.create(name, operands, &[], attributes, 0)
    }

    pub fn value(
        self,
        name: &str,
        operands: &[Value<'c>],
        ty: Type<'c>,
        attributes: &[(&str, Attribute<'c>)],
    ) -> Value<'c> {
        self.create(name, operands, &[ty], attributes, 0).result(0)
    }

    /// An op with one region of one empty block.
    pub fn container(self, name: &str, attributes: &[(&str, Attribute<'c>)]) -> Operation<'c> {
        let op = self.create(name, &[], &[], attributes, 1);
        self.editor.append_block(op.region(0));
        op
    }

    pub fn create(
        self,
        name: &str,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        attributes: &[(&str, Attribute<'c>)],
        regions: usize,
    ) -> Operation<'c> {
        // SAFETY: a location's context outlives it.
        let context = unsafe { super::Context::from_raw(mlirLocationGetContext(self.location.raw())) };
        let (name, attributes) = (context.op_name(name), Attribute::dictionary(context, attributes));
        let op = NewOp { name, location: self.location, operands, results, attributes, successors: &[], regions };
        self.editor.create(&op, self.at)
    }
}

impl<'c> Editor<'c> {
    pub fn remove_attribute(&self, op: Operation<'c>, name: &str) {
        // SAFETY: the op is live; the name is only read.
        unsafe { mlirOperationRemoveAttributeByName(op.raw(), string_ref(name)) };
    }

    /// Retires an op, after giving its users these values.
    pub fn replace_op(&self, op: Operation<'c>, results: &[Value<'c>]) {
        op.results().zip(results).for_each(|(old, &new)| self.replace_uses(old, new));
        self.retire(op);
    }

    /// Moves the body of `old` to the end of the function `new`, with `arguments` in place of its
    /// own, and retires `old`.
    pub fn replace_function(&self, old: Operation<'c>, new: Operation<'c>, arguments: &[Value<'c>]) {
        for (parameter, &argument) in old.body(0).arguments().zip(arguments) {
            self.replace_uses(parameter, argument);
        }
        for op in old.body(0).operations() {
            self.move_op(op, InsertionPoint::EndOf(new.body(0)));
        }
        let later_blocks: Vec<Block> = old.region(0).blocks().skip(1).collect();
        later_blocks.into_iter().for_each(|block| self.move_block(block, new.region(0)));
        self.retire(old);
    }

    /// Moves a block to the end of a region that is not inside it.
    pub fn move_block(&self, block: Block<'c>, to: Region<'c>) {
        // SAFETY: the block is detached from its region and at once owned by another.
        unsafe {
            mlirBlockDetach(block.raw());
            mlirRegionAppendOwnedBlock(to.raw(), block.raw());
        }
    }

    /// Retires ops that may use each other in any order, and are used by no others. Returns the
    /// region that holds them, which can take blocks too.
    pub fn retire_together(&self, ops: &[Operation<'c>]) -> Option<Region<'c>> {
        let first = *ops.first()?;
        let inserter = Inserter { editor: self, location: first.location(), at: InsertionPoint::Before(first) };
        let bin = inserter.container("builtin.module", &[]);
        self.retire(bin);
        ops.iter().for_each(|&op| self.move_op(op, InsertionPoint::EndOf(bin.body(0))));
        Some(bin.region(0))
    }
}
