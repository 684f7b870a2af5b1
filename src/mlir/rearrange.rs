//! Replacing and removing whole ops and functions.

use super::{Block, Editor, Inserter, InsertionPoint, Operation, Region, Value};
use mlir_sys::*;

impl<'c> Editor<'c> {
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

    /// Moves a block to just after another, which is not inside it.
    pub fn move_block_after(&self, block: Block<'c>, other: Block<'c>) {
        assert!(block != other);
        // SAFETY: the block is detached from its region and at once owned by that of `other`.
        unsafe {
            mlirBlockDetach(block.raw());
            mlirRegionInsertOwnedBlockAfter(mlirBlockGetParentRegion(other.raw()), other.raw(), block.raw());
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
