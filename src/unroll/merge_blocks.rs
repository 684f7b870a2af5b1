//! Merges a block into its only predecessor, so that no vector need be whole to pass between them.
//!
//! ```text
//!   cf.br ^next(%a)
//! ^next(%b: vector<6xf32>):    ->    math.exp %a
//!   math.exp %b
//! ```

use rustc_hash::FxHashMap;
use spirvify_mlir::{Block, Editor, InsertionPoint, Operation, Region};

pub fn merge_blocks<'c>(editor: &Editor<'c>, region: Region<'c>) {
    // Count the edges into each block.
    let mut predecessors = FxHashMap::<_, usize>::default();
    for successor in region
        .blocks()
        .filter_map(Block::terminator)
        .flat_map(Operation::successors)
    {
        *predecessors.entry(successor).or_default() += 1;
    }

    // A block takes in its successor for as long as it passes values to one that is its alone.
    for block in region.blocks_by_dominance() {
        while let Some(branch) = block
            .terminator()
            .filter(|op| op.name() == "cf.br" && op.operand_count() > 0)
        {
            let Some(next) = branch
                .successors()
                .find(|&next| next != block && predecessors[&next] == 1)
            else {
                break;
            };
            for (argument, value) in next.arguments().zip(branch.operands()) {
                editor.replace_uses(argument, value);
            }
            for op in next.operations() {
                editor.move_op(op, InsertionPoint::EndOf(block));
            }
            editor.retire(branch);
            editor.retire_block(next);
        }
    }
}
