//! Brings parallel nests to where each can be a dispatch: the top level of a function, or of a loop
//! that the host repeats. Calls are inlined. A loop keeps its state in memory, or is unrolled.
//!
//! ```text
//! %r = scf.for %t = 0 to 9 iter_args(%x = %a) {      store %a, %cell
//!   scf.parallel ... %x ...                      ->   scf.for 0 to 9 { %x = load %cell; ...; store %y, %cell }
//!   scf.yield %y }                                    %r = load %cell
//! ```

use super::copy::Copier;
use super::emit::{Emit, Values};
use super::guard;
use super::query::{REPEATED, fits_in_buffer, rounds, statements};
use crate::analysis::sizes::constant_index;
use rustc_hash::FxHashMap;
use spirvify_mlir::{Attribute, Block, Editor, Operation, Symbols, Value};
use spirvify_program::{Operator, Size};

/// Loop bodies and callees that may be copied. Each nest in them becomes a kernel of its own.
const MOST_COPIES: i64 = 64;
/// How often the host may run one dispatch.
const MOST_ROUNDS: i64 = 4096;

pub fn nests<'c>(editor: &Editor<'c>, body: Block<'c>, symbols: &Symbols<'c>) {
    Exposer {
        editor,
        symbols,
        copies_left: MOST_COPIES,
        callees: FxHashMap::default(),
    }
    .block(body, MOST_ROUNDS);
}

struct Exposer<'a, 'c> {
    editor: &'a Editor<'c>,
    symbols: &'a Symbols<'c>,
    copies_left: i64,
    /// Whether each function leads to a nest.
    callees: FxHashMap<Operation<'c>, bool>,
}

impl<'c> Exposer<'_, 'c> {
    fn block(&mut self, block: Block<'c>, most_rounds: i64) {
        // What takes the place of an op is looked at next, since it may need expanding too.
        let mut previous = None::<Operation>;
        while let Some(op) = previous.map_or(block.first(), Operation::next) {
            if let Some(rounds) = rounds(op) {
                self.block(op.body(0), most_rounds / rounds);
            } else if let Some(results) = self.expand(op, most_rounds) {
                self.editor.replace_op(op, &results);
                continue;
            }
            previous = Some(op);
        }
    }

    /// Writes a call, a choice or a loop anew, and returns its results.
    fn expand(&mut self, op: Operation<'c>, most_rounds: i64) -> Option<Values<'c>> {
        if !self.leads_to_nest(op) {
            return None;
        }
        let (emit, operands): (_, Values) =
            (Emit::before(self.editor, op), op.operands().collect());

        // Inline a call.
        if let Some(callee) = self.callee(op) {
            self.spend(1)?;
            return Some(Copier::default().block(emit, callee.body(0), &operands));
        }

        // Flatten a choice, from the inside out.
        if op.name() == "scf.if" {
            guard::arms(op).for_each(|arm| self.block(arm, most_rounds));
            return guard::flatten(self.editor, op);
        }

        // Let the host repeat a loop, if buffers can hold what it carries.
        let [lower, upper, step] = constant_range(op)?;
        let trips = Size::from(upper.checked_sub(lower)?.max(0))
            .with(Operator::CeilDiv, step)
            .known()?;
        if (3..=most_rounds).contains(&trips)
            && op.results().all(|result| fits_in_buffer(result.ty()))
        {
            return Some(repeated(emit, op, trips));
        }

        // Unroll any other.
        self.spend(trips)?;
        let mut carried = operands[3..].to_vec();
        for counter in (lower..upper).step_by(step as usize) {
            carried.insert(0, emit.index(counter));
            carried = Copier::default().block(emit, op.body(0), &carried);
        }
        Some(carried)
    }

    /// Takes from the budget of copies; `None` if too little is left.
    fn spend(&mut self, copies: i64) -> Option<()> {
        (copies <= self.copies_left).then(|| self.copies_left -= copies)
    }

    /// The function that an op calls, if its body is one block.
    fn callee(&self, op: Operation<'c>) -> Option<Operation<'c>> {
        let callee = self.symbols.find(
            op.attribute("callee")
                .filter(|_| op.name() == "func.call")?,
        )?;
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
            "scf.for" | "scf.if" => guard::arms(op)
                .flat_map(statements)
                .any(|inner| self.leads_to_nest(inner)),
            name => matches!(name, "scf.parallel" | "gpu.launch"),
        }
    }
}

/// The loop, with its counter and what it carries in buffers. Returns its results.
fn repeated<'c>(emit: Emit<'_, 'c>, op: Operation<'c>, trips: i64) -> Values<'c> {
    let (body, zero) = (op.body(0), emit.index(0));

    // One cell for the counter, if it is used, and one for each loop-carried value.
    let has_counter = body.argument(0).is_used();
    let initial: Values = op
        .operands()
        .take(has_counter.into())
        .chain(op.operands().skip(3))
        .collect();
    let cells: Values = initial
        .iter()
        .map(|value| emit.allocate_list(1, value.ty()))
        .collect();
    let store = |emit: Emit<'_, 'c>, values: &[Value<'c>]| {
        values
            .iter()
            .zip(&cells)
            .for_each(|(&value, &cell)| emit.store(value, cell, zero));
    };
    let load = |emit: Emit<'_, 'c>| -> Values<'c> {
        initial
            .iter()
            .zip(&cells)
            .map(|(model, &cell)| emit.load(cell, zero, model.ty()))
            .collect()
    };
    store(emit, &initial);

    // Each round loads the cells, runs the body, and stores what the next round needs.
    let marker = [(REPEATED, Attribute::unit(emit.context))];
    emit.for_loop(
        &marker,
        [zero, emit.index(trips), emit.index(1)],
        &[],
        |emit, unused, _| {
            let mut arguments = load(emit);
            if !has_counter {
                arguments.insert(0, unused);
            }
            let mut next = Copier::default().block(emit, body, &arguments);
            if has_counter {
                next.insert(0, emit.binary("arith.addi", arguments[0], op.operand(2)));
            }
            store(emit, &next);
            Vec::new()
        },
    );
    if op.result_count() == 0 {
        Vec::new()
    } else {
        load(emit).split_off(has_counter.into())
    }
}

/// The lower bound, upper bound and step of an `scf.for`, if they are constants that compare as signed numbers.
fn constant_range(op: Operation<'_>) -> Option<[i64; 3]> {
    if op.name() != "scf.for" {
        return None;
    }
    let [lower, upper, step] = [0, 1, 2].map(|position| constant_index(op.operand(position)));
    let range = [lower?, upper?, step.filter(|&step| step > 0)?];
    (op.attribute("unsignedCmp").is_none() || range.iter().all(|&number| number >= 0))
        .then_some(range)
}
