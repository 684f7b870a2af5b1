//! The code with which an invocation visits its points of a nest: along z, within that along y, and
//! within that along x.
//!
//! ```text
//! scf.parallel (%i) = (0) to (1024)    ->    %i = gpu.global_id x; ...
//! scf.parallel (%i) = (0) to (1000)    ->    %i = gpu.global_id x; scf.if %i < 1000 { ... }
//! scf.parallel (%i) = (0) to (%n)      ->    scf.for %i = gpu.global_id x to %n step all invocations { ... }
//! ```
//!
//! Each function takes the values of the reductions so far, and returns them with its points combined in.

use super::coarsen::Points;
use super::emit::{Emit, Values};
use super::grid::Axis;
use super::nest::{Nest, Range};
use crate::analysis::sizes::constant_index;
use spirvify_emulate::numbers::IntPredicate;
use spirvify_mlir::Value;
use spirvify_program::Operator::{Add, Mul, Sub};

/// For each axis, the positions along it that an invocation computes at once.
type Tile<'c> = [Values<'c>; 3];

pub struct Traversal<'a, 'c> {
    pub nest: &'a Nest<'c>,
    /// Those of the nest, with bounds that are visible in the launch.
    pub ranges: &'a [Range<'c>],
    /// Of each range.
    pub trips: &'a [Value<'c>],
    pub axes: &'a [Axis; 3],
}

impl<'c> Traversal<'_, 'c> {
    pub fn run(&self, emit: Emit<'_, 'c>, initial: &[Value<'c>]) -> Values<'c> {
        self.along_axis(emit, 2, Tile::default(), initial)
    }

    /// Visits the invocation's points along the axis with this number. `tile` has those along the outer axes.
    fn along_axis(
        &self,
        emit: Emit<'_, 'c>,
        number: usize,
        tile: Tile<'c>,
        so_far: &[Value<'c>],
    ) -> Values<'c> {
        let axis = &self.axes[number];
        if axis.ranges.is_empty() {
            return self.descend(emit, number, tile, vec![emit.index(0)], so_far);
        }

        // The ranges of an axis are collapsed into one.
        let mut length = emit.index(1);
        for &trips in &self.trips[axis.ranges.clone()] {
            length = emit.compute(length, Mul, trips);
        }

        // Find the invocation's first point.
        let per_group = axis.invocations * axis.points;
        let first = if self.spacing(number) == 1 {
            emit.compute(
                emit.id("gpu.global_id", number),
                Mul,
                emit.index(axis.points),
            )
        } else {
            let start = emit.compute(emit.id("gpu.block_id", number), Mul, emit.index(per_group));
            emit.compute(start, Add, emit.id("gpu.thread_id", number))
        };

        let visit = |emit, first, so_far: &[Value<'c>]| {
            self.points(emit, number, tile, [first, length], so_far)
        };
        if axis.wraps {
            // The grid may be too small: a grid-stride loop.
            let stride = emit.compute(emit.id("gpu.grid_dim", number), Mul, emit.index(per_group));
            emit.unsigned_for_loop([first, length, stride], so_far, visit)
        } else if constant_index(length).is_some_and(|length| length > 0 && length % per_group == 0)
        {
            // The grid fits exactly.
            visit(emit, first, so_far)
        } else {
            // The last workgroup has invocations to spare.
            let is_inside = emit.compare(first, IntPredicate::Ult, length);
            emit.if_else(
                is_inside,
                so_far,
                |emit| visit(emit, first, so_far),
                |_| so_far.to_vec(),
            )
        }
    }

    /// From one of an invocation's points to the next. Along x, its neighbours' points lie between them.
    fn spacing(&self, number: usize) -> i64 {
        let axis = &self.axes[number];
        if number == 0 && axis.points > 1 {
            axis.invocations
        } else {
            1
        }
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
        let (count, spacing) = (self.axes[number].points, self.spacing(number));
        let together = |emit: Emit<'_, 'c>| {
            let positions = (0..count)
                .map(|point| emit.compute(first, Add, emit.index(point * spacing)))
                .collect();
            self.descend(emit, number, tile.clone(), positions, so_far)
        };
        if count == 1
            || constant_index(length).is_some_and(|length| length % (count * spacing) == 0)
        {
            return together(emit);
        }
        let singly = |emit: Emit<'_, 'c>| {
            emit.unsigned_for_loop(
                [first, length, emit.index(spacing)],
                so_far,
                |emit, position, so_far| {
                    self.descend(emit, number, tile.clone(), vec![position], so_far)
                },
            )
        };
        let is_short = emit.compare(
            emit.compute(length, Sub, first),
            IntPredicate::Ult,
            emit.index((count - 1) * spacing + 1),
        );
        emit.if_else(is_short, so_far, singly, together)
    }

    /// Enters an axis's positions in the tile, and goes on with the next axis, or after x with the body.
    fn descend(
        &self,
        emit: Emit<'_, 'c>,
        number: usize,
        mut tile: Tile<'c>,
        positions: Values<'c>,
        so_far: &[Value<'c>],
    ) -> Values<'c> {
        tile[number] = positions;
        if number > 0 {
            self.along_axis(emit, number - 1, tile, so_far)
        } else {
            self.body(emit, &tile, so_far)
        }
    }

    fn body(&self, emit: Emit<'_, 'c>, tile: &Tile<'c>, so_far: &[Value<'c>]) -> Values<'c> {
        // A point is a choice of one position along each axis. List the induction variables of each.
        let mut points = vec![Values::new()];
        for (axis, positions) in self.axes.iter().zip(tile).rev() {
            let choices: Vec<_> = positions
                .iter()
                .map(|&position| self.variables(emit, axis, position))
                .collect();
            for outer in std::mem::take(&mut points) {
                points.extend(choices.iter().map(|choice| [&outer[..], choice].concat()));
            }
        }

        // Compute the points together, and combine what they give to the reductions.
        let mut so_far = so_far.to_vec();
        for results in Points::compute(emit, self.nest, &points) {
            so_far = self.nest.combine(emit, &so_far, &results);
        }
        so_far
    }

    /// The induction variables of an axis's ranges at a position along it.
    fn variables(&self, emit: Emit<'_, 'c>, axis: &Axis, mut rest: Value<'c>) -> Values<'c> {
        let mut variables = Values::new();
        for position in axis.ranges.clone().rev() {
            let (range, mut trip) = (self.ranges[position], rest);
            if position > axis.ranges.start {
                // Never zero where this runs, but a constant zero would be a division by zero in the text.
                let count = emit.binary("arith.maxui", self.trips[position], emit.index(1));
                (trip, rest) = (
                    emit.binary("arith.remui", rest, count),
                    emit.binary("arith.divui", rest, count),
                );
            }
            variables.insert(
                0,
                emit.compute(emit.compute(trip, Mul, range.step), Add, range.lower),
            );
        }
        variables
    }
}
