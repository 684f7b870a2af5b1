//! Brings parallel nests to the top level of a function, where each can be a dispatch.
//!
//! ```text
//! scf.for %t = 0 to 2 { call @step(%t) }   ->   scf.parallel ... %c0 ...
//!                                               scf.parallel ... %c1 ...
//! ```

use super::Size;
use super::copy::{Copier, statements};
use super::emit::{Emit, Values};
use super::symbols::Symbols;
use crate::mlir::{Block, Editor, Operation};
use rustc_hash::FxHashMap;

/// Loop bodies and callees that may be copied. Each nest in them becomes a kernel of its own.
const MOST_COPIES: i64 = 64;

pub fn nests<'c>(editor: &Editor<'c>, body: Block<'c>, symbols: &Symbols<'c>) {
    let mut exposer = Exposer { symbols, copies_left: MOST_COPIES, callees: FxHashMap::default() };
    let mut previous = None::<Operation>;
    while let Some(op) = previous.map_or(body.first(), Operation::next) {
        match exposer.expand(Emit::before(editor, op), op) {
            Some(results) => editor.replace_op(op, &results),
            None => previous = Some(op),
        }
    }
}

struct Exposer<'a, 'c> {
    symbols: &'a Symbols<'c>,
    copies_left: i64,
    /// Whether each function leads to a nest.
    callees: FxHashMap<Operation<'c>, bool>,
}

impl<'c> Exposer<'_, 'c> {
    /// Writes out a call or a loop, and returns its results.
    fn expand(&mut self, emit: Emit<'_, 'c>, op: Operation<'c>) -> Option<Values<'c>> {
        if !self.leads_to_nest(op) {
            return None;
        }
        let operands: Values = op.operands().collect();
        if let Some(callee) = self.callee(op) {
            self.spend(1)?;
            return Some(Copier::default().block(emit, callee.body(0), &operands));
        }
        let [lower, upper, step] = constant_range(op)?;
        self.spend(Size::from(upper.checked_sub(lower)?.max(0)).with(super::Operator::CeilDiv, step).known()?)?;
        let round = |carried: Values<'c>, counter| {
            Copier::default().block(emit, op.body(0), &[&[emit.index(counter)], &carried[..]].concat())
        };
        Some((lower..upper).step_by(step as usize).fold(operands[3..].to_vec(), round))
    }

    fn spend(&mut self, copies: i64) -> Option<()> {
        (copies <= self.copies_left).then(|| self.copies_left -= copies)
    }

    /// The function that an op calls, if its body is one block.
    fn callee(&self, op: Operation<'c>) -> Option<Operation<'c>> {
        let callee = self.symbols.find(op.attribute("callee").filter(|_| op.name() == "func.call")?)?;
        (callee.region(0).blocks().count() == 1).then_some(callee)
    }

    fn leads_to_nest(&mut self, op: Operation<'c>) -> bool {
        if let Some(callee) = self.callee(op) {
            if !self.callees.contains_key(&callee) {
                // Entered first, so that recursion ends.
                self.callees.insert(callee, false);
                let leads = statements(callee.body(0)).any(|inner| self.leads_to_nest(inner));
                self.callees.insert(callee, leads);
            }
            return self.callees[&callee];
        }
        match &*op.name() {
            "scf.for" => statements(op.body(0)).any(|inner| self.leads_to_nest(inner)),
            name => matches!(name, "scf.parallel" | "gpu.launch"),
        }
    }
}

fn constant_range(op: Operation<'_>) -> Option<[i64; 3]> {
    if op.name() != "scf.for" {
        return None;
    }
    let [lower, upper, step] = [0, 1, 2].map(|position| Size::constant(op.operand(position)));
    let range = [lower?, upper?, step.filter(|&step| step > 0)?];
    (op.attribute("unsignedCmp").is_none() || range.iter().all(|&number| number >= 0)).then_some(range)
}
