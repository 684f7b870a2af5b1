//! If-conversion: takes the nests out of an `scf.if`. They are dispatched whatever the condition,
//! and have no points where it does not hold.
//!
//! ```text
//! scf.if %c {                              scf.if %c { memref.store ... }
//!   memref.store ...                  ->   scf.parallel (%i) = (%c ? %a : 0) to (%c ? %b : 0) ...
//!   scf.parallel (%i) = (%a) to (%b) }
//! ```

use super::emit::{Emit, Values};
use super::query::{fits_in_buffer, is_pure, statements, top_level};
use crate::analysis::launches::has_launch;
use spirvify_mlir::{Block, Editor, Operation, Value};

pub fn arms(choice: Operation<'_>) -> impl Iterator<Item = Block<'_>> {
    choice.regions().filter_map(|region| region.entry())
}

/// Moves both arms before the `scf.if`, and returns its results. `None` if that would free no nest.
pub fn flatten<'c>(editor: &Editor<'c>, choice: Operation<'c>) -> Option<Values<'c>> {
    let ops: Vec<_> = arms(choice).flat_map(top_level).collect();
    let has_plain_results = |op: Operation| op.results().all(|result| fits_in_buffer(result.ty()));
    let can_guard = ops
        .iter()
        .all(|&op| is_harmless(op) || has_plain_results(op))
        && has_plain_results(choice);
    if !can_guard || has_launch(choice) || ops.iter().all(|op| op.name() != "scf.parallel") {
        return None;
    }

    // Predicate each op on the condition of its arm, and move it out.
    let (emit, holds) = (Emit::before(editor, choice), choice.operand(0));
    let fails = emit.binary("arith.xori", holds, emit.constant(1, holds.ty()));
    for (arm, condition) in arms(choice).zip([holds, fails]) {
        for op in top_level(arm) {
            if !is_harmless(op) {
                guard(editor, op, condition);
            }
        }
        for op in statements(arm) {
            editor.move_op(op, emit.at.at);
        }
    }

    // Select between what the arms yield.
    let yielded = |arm: usize, position| {
        choice
            .body(arm)
            .terminator()
            .expect("a terminator")
            .operand(position)
    };
    let select = |position| emit.select(holds, yielded(0, position), yielded(1, position));
    Some((0..choice.result_count()).map(select).collect())
}

/// Whether an op may run although its arm does not. A division could be by zero then.
fn is_harmless(op: Operation<'_>) -> bool {
    let name = op.name();
    let is_static_allocation =
        matches!(&*name, "memref.alloc" | "memref.alloca") && op.operand_count() == 0;
    is_static_allocation
        || name == "memref.dealloc"
        || is_pure(op) && !name.contains("div") && !name.contains("rem")
}

/// Makes an op do nothing unless the condition holds: a nest by an empty range, any other by its own `scf.if`.
fn guard<'c>(editor: &Editor<'c>, op: Operation<'c>, condition: Value<'c>) {
    let emit = Emit::before(editor, op);
    if op.name() == "scf.parallel" {
        // The first range is the outermost, so the others are never looked at when it is empty.
        let rank = op.body(0).argument_count();
        for (position, otherwise) in [(0, 0), (rank, 0), (2 * rank, 1)] {
            editor.set_operand(
                op,
                position,
                emit.select(condition, op.operand(position), emit.index(otherwise)),
            );
        }
        return;
    }
    let results: Values = op.results().collect();
    let run = |emit: Emit<'_, 'c>| editor.copy_op(op, emit.at.at).results().collect();
    let skip = |emit: Emit<'_, 'c>| {
        results
            .iter()
            .map(|result| emit.at.value("ub.poison", &[], result.ty(), &[]))
            .collect()
    };
    editor.replace_op(op, &emit.if_else(condition, &results, run, skip));
}
