//! Replacing and removing whole ops and functions.

use crate::edit::{Editor, InsertionPoint};
use crate::handles::{Block, Operation, Region, Value};
use crate::inserter::Inserter;
use mlir_sys::*;

impl<'c> Editor<'c> {
    /// Retires an op, after giving its users these values.
    pub fn replace_op(&self, op: Operation<'c>, results: &[Value<'c>]) {
        op.results()
            .zip(results)
            .for_each(|(old, &new)| self.replace_uses(old, new));
        self.retire(op);
    }

    /// Moves the body of `old` to the end of the function `new`, with `arguments` in place of its
    /// own, and retires `old`.
    pub fn replace_function(
        &self,
        old: Operation<'c>,
        new: Operation<'c>,
        arguments: &[Value<'c>],
    ) {
        for (parameter, &argument) in old.body(0).arguments().zip(arguments) {
            self.replace_uses(parameter, argument);
        }
        for op in old.body(0).operations() {
            self.move_op(op, InsertionPoint::EndOf(new.body(0)));
        }
        let later_blocks: Vec<Block> = old.region(0).blocks().skip(1).collect();
        later_blocks
            .into_iter()
            .for_each(|block| self.move_block(block, new.region(0)));
        self.retire(old);
    }

    /// Moves a block to the end of a region that is not inside it.
    pub fn move_block(&self, block: Block<'c>, to: Region<'c>) {
        self.check_encloses(block.parent());
        // SAFETY: the block is detached from its region and at once owned by another.
        unsafe {
            mlirBlockDetach(block.raw());
            mlirRegionAppendOwnedBlock(to.raw(), block.raw());
        }
    }

    /// Moves a block to just after another, which is not inside it.
    pub fn move_block_after(&self, block: Block<'c>, other: Block<'c>) {
        assert!(block != other);
        self.check_encloses(block.parent());
        // SAFETY: the block is detached from its region and at once owned by that of `other`.
        unsafe {
            mlirBlockDetach(block.raw());
            mlirRegionInsertOwnedBlockAfter(
                mlirBlockGetParentRegion(other.raw()),
                other.raw(),
                block.raw(),
            );
        }
    }

    /// Retires the ops directly in `container` that pass the test.
    pub fn retire_children(
        &self,
        container: Operation<'c>,
        is_unwanted: impl Fn(Operation<'c>) -> bool,
    ) {
        let unwanted: Vec<_> = container.children().filter(|&op| is_unwanted(op)).collect();
        unwanted.into_iter().rev().for_each(|op| self.retire(op));
    }

    /// Like [`Self::retire`], for a block.
    pub fn retire_block(&self, block: Block<'c>) {
        let bin = self.bin.get_or_init(|| {
            let inserter = Inserter {
                editor: self,
                location: self.root.location(),
                at: InsertionPoint::EndOf(block),
            };
            let bin = inserter.create("builtin.module", &[], &[], &[], 1);
            self.retire(bin);
            bin.region(0)
        });
        self.move_block(block, *bin);
    }

    /// Like [`Self::retire`], for all that is inside a function.
    pub fn retire_body(&self, function: Operation<'c>) {
        function
            .region(0)
            .blocks()
            .for_each(|block| self.retire_block(block));
    }
}
