//! Turns a nest into a `gpu.launch`.
//!
//! ```text
//! %sum = scf.parallel (%i) ... init (%x)   ->   gpu.launch {
//!                                                 %own = the points of this invocation
//!                                                 partials[workgroup] = gpu.all_reduce %own
//!                                               }
//!                                               %sum = %x + all of partials
//! ```

use spirvify_program::Operator::{Add, Mul, Sub};
use crate::analysis::sizes::constant_index;
use rustc_hash::FxHashMap;
use spirvify_emulate::numbers::IntPredicate;
use spirvify_mlir::{Block, Editor, Type, Value};
use super::coarsen::Points;
use super::emit::{Emit, Values};
use super::grid::{Axis, MOST_REDUCING_GROUPS, self};
use super::nest::{Nest, Range};
use super::query::top_level;
use super::settings::Tuning;

/// Replaces the nests at the top level of a function, apart from those that must keep their order.
pub fn replace_nests<'c>(editor: &Editor<'c>, body: Block<'c>, tuning: &Tuning) {
    let arguments: Values = body.arguments().collect();
    let mut partials = Partials::default();
    for op in top_level(body).into_iter().filter(|op| op.name() == "scf.parallel") {
        let Some(nest) = Nest::of(op) else {
            tracing::info!("a nest stays sequential, for the order of a reduction or the size of an allocation");
            continue;
        };
        let emit = Emit::before(editor, op);
        let axes = grid::axes(&nest, &arguments, tuning);
        let buffers = partials.for_nest(emit, &nest);
        let launch = Launch { ranges: nest.ranges.iter().map(|range| range.visible_at(emit)).collect(), nest, axes };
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
        let types = nest.reductions.iter().map(|reduction| reduction.ty()).enumerate();
        types.map(|(position, ty)| *self.0.entry((ty, position)).or_insert_with(|| allocate(ty))).collect()
    }
}

struct Launch<'c> {
    nest: Nest<'c>,
    ranges: Vec<Range<'c>>,
    axes: [Axis; 3],
}

/// For each axis, the positions along it that an invocation computes at once.
type Tile<'c> = [Values<'c>; 3];

impl<'c> Launch<'c> {
    fn create(&self, emit: Emit<'_, 'c>, arguments: &[Value<'c>], partials: &[Value<'c>]) {
        let groups = self.axes.each_ref().map(|axis| emit.size(&axis.groups, arguments));
        let sizes = [groups, self.axes.each_ref().map(|axis| emit.index(axis.invocations))].concat();
        let segments = emit.segments(&[0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0]);
        let op = emit.at.create("gpu.launch", &sizes, &[], &[segments], 1);
        let (emit, _) = emit.open(op, 0, &[emit.index_type(); 12]);

        let trips: Values = self.ranges.iter().map(|range| range.trips(emit)).collect();
        let neutral: Values = self.nest.reductions.iter().map(|reduction| reduction.neutral(emit)).collect();
        let own = Sweep { launch: self, trips: &trips }.axis(emit, 2, Tile::default(), &neutral);
        if !own.is_empty() {
            self.store_partials(emit, &own, partials);
        }
        emit.at.op("gpu.terminator", &[], &[]);
    }

    fn store_partials(&self, emit: Emit<'_, 'c>, own: &[Value<'c>], partials: &[Value<'c>]) {
        let reductions = self.nest.reductions.iter().zip(own);
        let totals: Values = reductions.map(|(reduction, &own)| reduction.across_workgroup(emit, own)).collect();
        let linear = |name, sizes: [i64; 3]| {
            let step =
                |outer, axis| emit.compute(emit.compute(outer, Mul, emit.index(sizes[axis])), Add, emit.id(name, axis));
            (0..3).rev().filter(|&axis| sizes[axis] > 1).fold(emit.index(0), step)
        };
        let invocation = linear("gpu.thread_id", self.axes.each_ref().map(|axis| axis.invocations));
        let workgroup = linear("gpu.block_id", self.reducing_groups());
        let store = |emit: Emit<'_, 'c>| {
            totals.iter().zip(partials).for_each(|(&total, &buffer)| emit.store(total, buffer, workgroup));
            Vec::new()
        };
        emit.choose(emit.compare(invocation, IntPredicate::Eq, emit.index(0)), &[], store, |_| Vec::new());
    }

    fn reducing_groups(&self) -> [i64; 3] {
        self.axes.each_ref().map(|axis| axis.groups.known().expect("a grid that reduces is static"))
    }

    /// The results of the nest, from the partial ones.
    fn totals(&self, emit: Emit<'_, 'c>, partials: &[Value<'c>]) -> Values<'c> {
        let initial: Values = self.nest.reductions.iter().map(|reduction| reduction.initial).collect();
        if initial.is_empty() {
            return initial;
        }
        let range = [0, self.reducing_groups().iter().product(), 1].map(|number| emit.index(number));
        emit.repeat(range, &initial, |emit, workgroup, so_far| {
            let loaded = partials.iter().zip(so_far).map(|(&buffer, model)| emit.load(buffer, workgroup, model.ty()));
            self.combine(emit, so_far, &loaded.collect::<Values>())
        })
    }

    fn combine(&self, emit: Emit<'_, 'c>, left: &[Value<'c>], right: &[Value<'c>]) -> Values<'c> {
        let reductions = self.nest.reductions.iter().zip(left.iter().zip(right));
        reductions.map(|(reduction, (&left, &right))| reduction.combine(emit, left, right)).collect()
    }
}

/// Builds the code with which an invocation visits its points. Each step takes and returns the reductions so far.
struct Sweep<'a, 'c> {
    launch: &'a Launch<'c>,
    /// Of each range.
    trips: &'a [Value<'c>],
}

impl<'c> Sweep<'_, 'c> {
    fn axis(&self, emit: Emit<'_, 'c>, number: usize, tile: Tile<'c>, so_far: &[Value<'c>]) -> Values<'c> {
        let axis = &self.launch.axes[number];
        if axis.ranges.is_empty() {
            return self.inner(emit, number, tile, vec![emit.index(0)], so_far);
        }
        let length =
            self.trips[axis.ranges.clone()].iter().fold(emit.index(1), |all, &one| emit.compute(all, Mul, one));
        let per_group = axis.invocations * axis.points;
        let first = match self.spacing(number) {
            1 => emit.compute(emit.id("gpu.global_id", number), Mul, emit.index(axis.points)),
            _ => {
                let start = emit.compute(emit.id("gpu.block_id", number), Mul, emit.index(per_group));
                emit.compute(start, Add, emit.id("gpu.thread_id", number))
            }
        };
        let visit = |emit, first, so_far: &[Value<'c>]| self.points(emit, number, tile, [first, length], so_far);
        if axis.wraps {
            let stride = emit.compute(emit.id("gpu.grid_dim", number), Mul, emit.index(per_group));
            emit.repeat([first, length, stride], so_far, visit)
        } else if constant_index(length).is_some_and(|length| length > 0 && length % per_group == 0) {
            visit(emit, first, so_far)
        } else {
            let is_inside = emit.compare(first, IntPredicate::Ult, length);
            emit.choose(is_inside, so_far, |emit| visit(emit, first, so_far), |_| so_far.to_vec())
        }
    }

    /// From one of an invocation's points to the next. Along x, its neighbours' points lie between them.
    fn spacing(&self, number: usize) -> i64 {
        let axis = &self.launch.axes[number];
        if number == 0 && axis.points > 1 { axis.invocations } else { 1 }
    }

    /// The axis's points from `first` on: all at once, or one by one where they would pass its `length`.
    fn points(
        &self,
        emit: Emit<'_, 'c>,
        number: usize,
        tile: Tile<'c>,
        [first, length]: [Value<'c>; 2],
        so_far: &[Value<'c>],
    ) -> Values<'c> {
        let (count, spacing) = (self.launch.axes[number].points, self.spacing(number));
        let together = |emit: Emit<'_, 'c>| {
            let positions = (0..count).map(|point| emit.compute(first, Add, emit.index(point * spacing))).collect();
            self.inner(emit, number, tile.clone(), positions, so_far)
        };
        if count == 1 || constant_index(length).is_some_and(|length| length % (count * spacing) == 0) {
            return together(emit);
        }
        let singly = |emit: Emit<'_, 'c>| {
            emit.repeat([first, length, emit.index(spacing)], so_far, |emit, position, so_far| {
                self.inner(emit, number, tile.clone(), vec![position], so_far)
            })
        };
        let is_short =
            emit.compare(emit.compute(length, Sub, first), IntPredicate::Ult, emit.index((count - 1) * spacing + 1));
        emit.choose(is_short, so_far, singly, together)
    }

    fn inner(
        &self,
        emit: Emit<'_, 'c>,
        number: usize,
        mut tile: Tile<'c>,
        positions: Values<'c>,
        so_far: &[Value<'c>],
    ) -> Values<'c> {
        tile[number] = positions;
        if number > 0 {
            return self.axis(emit, number - 1, tile, so_far);
        }
        let mut variables = vec![Values::new()];
        for (axis, positions) in self.launch.axes.iter().zip(&tile).rev() {
            let own: Vec<_> = positions.iter().map(|&position| self.variables(emit, axis, position)).collect();
            variables =
                variables.iter().flat_map(|outer| own.iter().map(move |own| [&outer[..], own].concat())).collect();
        }
        let results = Points::compute(emit, &self.launch.nest, &variables);
        results.iter().fold(so_far.to_vec(), |so_far, point| self.launch.combine(emit, &so_far, point))
    }

    /// The induction variables of an axis's ranges at a position along it.
    fn variables(&self, emit: Emit<'_, 'c>, axis: &Axis, mut rest: Value<'c>) -> Values<'c> {
        let mut variables = Values::new();
        for position in axis.ranges.clone().rev() {
            let (range, mut trip) = (self.launch.ranges[position], rest);
            if position > axis.ranges.start {
                // Never zero where this runs, but a constant zero would be a division by zero in the text.
                let count = emit.binary("arith.maxui", self.trips[position], emit.index(1));
                (trip, rest) = (emit.binary("arith.remui", rest, count), emit.binary("arith.divui", rest, count));
            }
            variables.insert(0, emit.compute(emit.compute(trip, Mul, range.step), Add, range.lower));
        }
        variables
    }
}
