//! An `scf.parallel`, with those that are perfectly nested in it, as one space of points.
//!
//! ```text
//! scf.parallel (%i, %j) = (0, 0) to (4, 8) {       loops:   both
//!   scf.parallel (%k) = (0) to (%n) { ... } }  ->  ranges:  0 to 4, 0 to 8, 0 to %n
//! ```

use super::emit::{Emit, Values};
use super::query::{is_pure, statements};
use super::reduction::Reduction;
use crate::analysis::sizes::{constant_index, host_size};
use spirvify_emulate::numbers::IntPredicate;
use spirvify_mlir::{Operation, Value};
use spirvify_program::{Operator, Size};
use std::iter::successors;

#[derive(Clone, Copy)]
pub struct Range<'c> {
    pub lower: Value<'c>,
    upper: Value<'c>,
    pub step: Value<'c>,
}

pub struct Nest<'c> {
    /// Outermost first, as the ranges are.
    pub loops: Vec<Operation<'c>>,
    pub ranges: Vec<Range<'c>>,
    pub reductions: Vec<Reduction<'c>>,
}

impl<'c> Nest<'c> {
    /// `None` if a reduction must keep its order, or an allocation needs the loop's bounds.
    pub fn of(outermost: Operation<'c>) -> Option<Self> {
        if outermost.contains(is_open_allocation) {
            return None;
        }
        let mut reductions = Vec::new();
        for (region, initial) in outermost
            .body(0)
            .terminator()?
            .regions()
            .zip(outermost.operand_group(3))
        {
            reductions.push(Reduction::of(region.entry()?, initial)?);
        }
        let loops: Vec<_> =
            successors(Some(outermost), |&outer| inner_loop(outer, outermost)).collect();
        let ranges = loops.iter().flat_map(|&op| ranges_of(op)).collect();
        Some(Self {
            loops,
            ranges,
            reductions,
        })
    }

    /// Combines two lists that have one value for each reduction.
    pub fn combine(
        &self,
        emit: Emit<'_, 'c>,
        left: &[Value<'c>],
        right: &[Value<'c>],
    ) -> Values<'c> {
        let reductions = self.reductions.iter().zip(left.iter().zip(right));
        reductions
            .map(|(reduction, (&left, &right))| reduction.combine(emit, left, right))
            .collect()
    }
}

/// Private memory needs a bound on its size, and a computed id has none that the lowering could see.
fn is_open_allocation(op: Operation<'_>) -> bool {
    let is_bounded = |size: Value| {
        constant_index(size).is_some()
            || size
                .defining_op()
                .is_some_and(|op| op.name().starts_with("arith.min"))
    };
    matches!(&*op.name(), "memref.alloc" | "memref.alloca") && !op.operands().all(is_bounded)
}

fn ranges_of(op: Operation<'_>) -> impl Iterator<Item = Range<'_>> {
    let [lower, upper, step] = [0, 1, 2].map(|group| op.operand_group(group));
    (0..lower.len()).map(move |i| Range {
        lower: lower[i],
        upper: upper[i],
        step: step[i],
    })
}

/// The loop that is all of `outer`'s work, if its bounds are the same for every point.
fn inner_loop<'c>(outer: Operation<'c>, outermost: Operation<'c>) -> Option<Operation<'c>> {
    let [inner] = statements(outer.body(0))
        .filter(|&op| !is_pure(op))
        .collect::<Vec<_>>()[..]
    else {
        return None;
    };

    // A bound is invariant if it is a constant, or comes from outside the loops from `outermost` to `outer`.
    let around = || {
        successors(Some(outer), |op| op.parent()).take_while(|&op| Some(op) != outermost.parent())
    };
    let is_invariant = |bound: Value<'c>| match bound.defining_op() {
        Some(definition) => {
            around().all(|op| definition.parent() != Some(op)) || constant_index(bound).is_some()
        }
        None => around()
            .flat_map(|op| op.body(0).arguments())
            .all(|variable| variable != bound),
    };
    let reduces = outer.result_count() + inner.result_count() > 0;
    (inner.name() == "scf.parallel" && !reduces && inner.operands().all(is_invariant))
        .then_some(inner)
}

impl<'c> Range<'c> {
    /// The same range, with its constants made anew: those of an inner loop may be inside the outer one.
    pub fn visible_at(self, emit: Emit<'_, 'c>) -> Self {
        let visible = |bound| constant_index(bound).map_or(bound, |value| emit.index(value));
        Self {
            lower: visible(self.lower),
            upper: visible(self.upper),
            step: visible(self.step),
        }
    }

    /// The number of trips, if the host can know it from the function's `arguments`.
    pub fn trips_on_host(self, arguments: &[Value<'c>]) -> Option<Size> {
        let size = |value| host_size(value, arguments);
        let span = size(self.upper)?.with(Operator::Sub, size(self.lower)?);
        // A range may be empty, but the size of a buffer is never negative.
        let span = if matches!(span, Size::Dimension(..)) {
            span
        } else {
            span.with(Operator::Max, 0)
        };
        Some(span.with(Operator::CeilDiv, size(self.step)?))
    }

    /// The number of trips, as an unsigned number: a range can span more than half of `index`.
    pub fn trips(self, emit: Emit<'_, 'c>) -> Value<'c> {
        if let Some(known) = self.trips_on_host(&[]).and_then(|trips| trips.known()) {
            return emit.index(known);
        }
        let mut count = emit.compute(self.upper, Operator::Sub, self.lower);
        if constant_index(self.step) != Some(1) {
            count = emit.binary("arith.ceildivui", count, self.step);
        }
        let runs = emit.compare(self.lower, IntPredicate::Slt, self.upper);
        emit.select(runs, count, emit.index(0))
    }
}
