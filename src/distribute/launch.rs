//! Turns a nest into a `gpu.launch`.
//!
//! ```text
//! %sum = scf.parallel (%i) ... init (%x)   ->   gpu.launch {
//!                                                 %own = the points of this invocation
//!                                                 partials[workgroup] = gpu.all_reduce %own
//!                                               }
//!                                               %sum = %x + all of partials
//! ```

use super::emit::{Emit, Values};
use super::grid::{self, Axis, MOST_REDUCING_GROUPS};
use super::nest::{Nest, Range};
use super::query::top_level;
use super::settings::Tuning;
use super::traversal::Traversal;
use rustc_hash::FxHashMap;
use spirvify_emulate::numbers::IntPredicate;
use spirvify_mlir::{Block, Editor, Type, Value};
use spirvify_program::Operator::{Add, Mul};

/// Replaces the nests at the top level of a function, apart from those that must keep their order.
pub fn replace_nests<'c>(editor: &Editor<'c>, body: Block<'c>, tuning: &Tuning) {
    let arguments: Values = body.arguments().collect();
    let mut partials = Partials::default();
    for op in top_level(body)
        .into_iter()
        .filter(|op| op.name() == "scf.parallel")
    {
        let Some(nest) = Nest::of(op) else {
            tracing::info!(
                "a nest stays sequential, for the order of a reduction or the size of an allocation"
            );
            continue;
        };
        let emit = Emit::before(editor, op);
        let axes = grid::axes(&nest, &arguments, tuning);
        let buffers = partials.for_nest(emit, &nest);
        let launch = Launch {
            ranges: nest
                .ranges
                .iter()
                .map(|range| range.visible_at(emit))
                .collect(),
            nest,
            axes,
        };
        launch.create(emit, &arguments, &buffers);
        editor.replace_op(op, &launch.totals(emit, &buffers));
    }
}

/// The buffers of partial results, by type and by the position of the reduction. Nests take turns with them.
#[derive(Default)]
struct Partials<'c>(FxHashMap<(Type<'c>, usize), Value<'c>>);

impl<'c> Partials<'c> {
    fn for_nest(&mut self, emit: Emit<'_, 'c>, nest: &Nest<'c>) -> Values<'c> {
        let allocate = |ty| emit.allocate_list(MOST_REDUCING_GROUPS, ty);
        let types = nest
            .reductions
            .iter()
            .map(|reduction| reduction.ty())
            .enumerate();
        types
            .map(|(position, ty)| *self.0.entry((ty, position)).or_insert_with(|| allocate(ty)))
            .collect()
    }
}

struct Launch<'c> {
    nest: Nest<'c>,
    ranges: Vec<Range<'c>>,
    axes: [Axis; 3],
}

impl<'c> Launch<'c> {
    fn create(&self, emit: Emit<'_, 'c>, arguments: &[Value<'c>], partials: &[Value<'c>]) {
        // The op has six sizes and none of its optional operands. Its block has twelve ids and sizes.
        let groups = self
            .axes
            .each_ref()
            .map(|axis| emit.size(&axis.groups, arguments));
        let sizes = [
            groups,
            self.axes
                .each_ref()
                .map(|axis| emit.index(axis.invocations)),
        ]
        .concat();
        let segments = emit.segments(&[0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0]);
        let op = emit.at.create("gpu.launch", &sizes, &[], &[segments], 1);
        let (emit, _) = emit.open(op, 0, &[emit.index_type(); 12]);

        // Each invocation computes its points, and reduces them.
        let trips: Values = self.ranges.iter().map(|range| range.trips(emit)).collect();
        let neutral: Values = self
            .nest
            .reductions
            .iter()
            .map(|reduction| reduction.neutral(emit))
            .collect();
        let own = Traversal {
            nest: &self.nest,
            ranges: &self.ranges,
            trips: &trips,
            axes: &self.axes,
        }
        .run(emit, &neutral);
        if !own.is_empty() {
            self.store_partials(emit, &own, partials);
        }
        emit.at.op("gpu.terminator", &[], &[]);
    }

    /// Reduces over the workgroup, whose first invocation then stores the results.
    fn store_partials(&self, emit: Emit<'_, 'c>, own: &[Value<'c>], partials: &[Value<'c>]) {
        let reductions = self.nest.reductions.iter().zip(own);
        let totals: Values = reductions
            .map(|(reduction, &own)| reduction.across_workgroup(emit, own))
            .collect();
        let invocation = linear_id(
            emit,
            "gpu.thread_id",
            self.axes.each_ref().map(|axis| axis.invocations),
        );
        let workgroup = linear_id(emit, "gpu.block_id", self.reducing_groups());
        let store = |emit: Emit<'_, 'c>| {
            totals
                .iter()
                .zip(partials)
                .for_each(|(&total, &buffer)| emit.store(total, buffer, workgroup));
            Vec::new()
        };
        emit.if_else(
            emit.compare(invocation, IntPredicate::Eq, emit.index(0)),
            &[],
            store,
            |_| Vec::new(),
        );
    }

    fn reducing_groups(&self) -> [i64; 3] {
        self.axes
            .each_ref()
            .map(|axis| axis.groups.known().expect("a grid that reduces is static"))
    }

    /// The results of the nest, from the partial ones.
    fn totals(&self, emit: Emit<'_, 'c>, partials: &[Value<'c>]) -> Values<'c> {
        let initial: Values = self
            .nest
            .reductions
            .iter()
            .map(|reduction| reduction.initial)
            .collect();
        if initial.is_empty() {
            return initial;
        }
        let range =
            [0, self.reducing_groups().iter().product(), 1].map(|number| emit.index(number));
        emit.unsigned_for_loop(range, &initial, |emit, workgroup, so_far| {
            let loaded = partials
                .iter()
                .zip(so_far)
                .map(|(&buffer, model)| emit.load(buffer, workgroup, model.ty()));
            self.nest.combine(emit, so_far, &loaded.collect::<Values>())
        })
    }
}

/// `(z * sizes[1] + y) * sizes[0] + x`, where the op with this name gives x, y and z.
fn linear_id<'c>(emit: Emit<'_, 'c>, name: &str, sizes: [i64; 3]) -> Value<'c> {
    let mut id = emit.index(0);
    for axis in (0..3).rev().filter(|&axis| sizes[axis] > 1) {
        let scaled = emit.compute(id, Mul, emit.index(sizes[axis]));
        id = emit.compute(scaled, Add, emit.id(name, axis));
    }
    id
}
