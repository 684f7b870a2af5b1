//! Takes each batch out of its module, so that one thread owns it, and brings it back.
//!
//! ```text
//! module { @a  @host  @b }   ->   module { @host }   and the batches   module { @a }   module { @b }
//! ```

use super::plan::Plan;
use super::summary::Role;
use rustc_hash::FxHashMap;
use spirvify_mlir::{Block, Editor, Inserter, InsertionPoint, Operation, Root};

/// The batches of all plans, in order. Each is a `builtin.module` that holds its members.
pub fn take_out<'c>(root: &mut Root<'c>, plans: &[Plan]) -> Vec<spirvify_mlir::Module<'c>> {
    let ((), batches) = root.split(|editor, root| {
        let mut all = Vec::new();
        for (plan, module) in plans.iter().zip(modules_of(root, plans)) {
            let members: Vec<_> = module.children().collect();
            let inserter = Inserter {
                editor,
                location: module.location(),
                at: InsertionPoint::EndOf(module.body(0)),
            };
            let batches: Vec<_> = (0..plan.batches.count)
                .map(|_| inserter.container("builtin.module", &[]))
                .collect();
            for (member, &number) in members.into_iter().zip(&plan.batches.of_member) {
                if let Some(number) = number {
                    editor.move_op(member, InsertionPoint::EndOf(batches[number].body(0)));
                }
            }
            all.extend(batches);
        }
        ((), all)
    });
    batches
}

/// A plan, with its IR again.
pub struct Returned<'a, 'c> {
    pub plan: &'a Plan,
    pub module: Operation<'c>,
    /// These are retired. They still hold the sources that were consumed, and the results that have no place yet.
    pub batches: Vec<Operation<'c>>,
    /// The members that are neither functions nor modules.
    pub others: Vec<Operation<'c>>,
}

/// Puts each member back where it was. What a batch has put before a member comes along.
pub fn give_back<'a, 'c>(
    editor: &Editor<'c>,
    root: Operation<'c>,
    plans: &'a [Plan],
    batches: Vec<spirvify_mlir::Module<'_>>,
) -> Vec<Returned<'a, 'c>> {
    let mut lent = batches.into_iter();
    let mut returned = Vec::new();
    for (plan, module) in plans.iter().zip(modules_of(root, plans)) {
        let mut batches = Vec::new();
        for batch in lent.by_ref().take(plan.batches.count) {
            let batch = editor.insert_module(batch, InsertionPoint::EndOf(module.body(0)));
            editor.retire(batch);
            batches.push(batch);
        }
        let others = restore_order(editor, plan, module.body(0), &batches);
        returned.push(Returned {
            plan,
            module,
            batches,
            others,
        });
    }
    returned
}

/// Merges the members that stayed with those of each batch, all of which are still in order. Returns the
/// members whose role is [`Role::Other`].
fn restore_order<'c>(
    editor: &Editor<'c>,
    plan: &Plan,
    body: Block<'c>,
    batches: &[Operation<'c>],
) -> Vec<Operation<'c>> {
    let mut stayed = body.operations().peekable();
    let mut lent: Vec<_> = batches
        .iter()
        .map(|batch| batch.body(0).operations())
        .collect();
    let mut others = Vec::new();
    for (member, &number) in plan.summary.members.iter().zip(&plan.batches.of_member) {
        let Some(number) = number else {
            others.extend(stayed.next().filter(|_| member.role == Role::Other));
            continue;
        };
        let at = stayed
            .peek()
            .copied()
            .map_or(InsertionPoint::EndOf(body), InsertionPoint::Before);
        let op = loop {
            match lent[number].next().expect("each member is in its batch") {
                op if op.id() == member.id => break op,
                result => editor.move_op(result, at),
            }
        };
        if member.role == Role::Other {
            others.push(op);
        }
        if member.role == Role::Other || !plan.consumes_source() {
            editor.move_op(op, at);
        }
    }
    others
}

fn modules_of<'c>(root: Operation<'c>, plans: &[Plan]) -> Vec<Operation<'c>> {
    if let [only] = plans
        && only.module == root.id()
    {
        return vec![root];
    }
    let by_id: FxHashMap<_, _> = root
        .modules()
        .into_iter()
        .map(|module| (module.id(), module))
        .collect();
    plans.iter().map(|plan| by_id[&plan.module]).collect()
}
