//! Selections and loops as plain branches. Upstream's patterns give the same blocks, but for each construct they
//! move all that follows it, which takes quadratic time.
//!
//! ```text
//! A                                  A;  spirv.BranchConditional %c, ^then, ^merge
//! spirv.mlir.selection {             ^then:  B;  spirv.Branch ^merge
//!   spirv.BranchConditional ...  ->  ^merge: spirv.Branch ^after
//! ^then: B  ^merge: ... }            ^after: C
//! C
//! ```

use spirv::{LoopControl, SelectionControl};
use spirvify_mlir::{Attribute, Block, Editor, InsertionPoint, NewOp, Operation};

pub fn flatten<'c>(editor: &Editor<'c>, function: Operation<'c>) {
    // The blocks of a construct come after the one that held it, so the walk reaches them too.
    let mut next = function.region(0).entry();
    while let Some(block) = next {
        // The ops after a construct move once, to the block that follows it.
        let mut last = block;
        for op in block.operations().collect::<Vec<_>>() {
            if is_plain_construct(op) {
                last = inline(editor, op, last);
            } else if last != block {
                editor.move_op(op, InsertionPoint::EndOf(last));
            }
        }
        next = block.next();
    }
}

/// Upstream removes an empty one, and refuses one with a hint.
fn is_plain_construct(op: Operation<'_>) -> bool {
    let has_no_hint = match &*op.name() {
        "spirv.mlir.loop" => op.required("loop_control").as_spirv_enum() == Some(LoopControl::NONE),
        "spirv.mlir.selection" => {
            op.required("selection_control").as_spirv_enum() == Some(SelectionControl::NONE)
        }
        _ => false,
    };
    has_no_hint && op.region(0).blocks().nth(2).is_some()
}

/// Puts the construct at the end of `before`, and returns the block for what follows it.
fn inline<'c>(editor: &Editor<'c>, construct: Operation<'c>, before: Block<'c>) -> Block<'c> {
    // The entry block joins `before`, and the other blocks follow it.
    construct
        .body(0)
        .operations()
        .for_each(|op| editor.move_op(op, InsertionPoint::EndOf(before)));
    let (blocks, mut last): (Vec<_>, _) = (construct.region(0).blocks().skip(1).collect(), before);
    for block in blocks {
        editor.move_block_after(block, last);
        last = block;
    }

    // The merge block branches to a new block, and its operands are the results.
    let (merge, after) = (
        last.terminator().expect("a merge"),
        editor.append_block(construct.region(0)),
    );
    editor.move_block_after(after, last);
    let context = construct.context();
    let (name, attributes) = (
        context.op_name("spirv.Branch"),
        Attribute::dictionary(context, &[]),
    );
    let branch = NewOp {
        name,
        location: merge.location(),
        operands: &[],
        results: &[],
        attributes,
        successors: &[after],
        regions: 0,
    };
    editor.create(&branch, InsertionPoint::Before(merge));
    editor.retire(merge);
    editor.replace_op(construct, &merge.operands().collect::<Vec<_>>());
    after
}
