//! Thread coarsening: an invocation computes several points of a nest at once. What is the same for all of them is computed once, and
//! a loop with the same bounds for all is shared, so rows of a matrix product load a column once.
//!
//! ```text
//! for k { a = A[i, k]; b = B[k, j]; s += a * b }   ->   for k { a0 = A[i, k]; a1 = A[i + 1, k]; b = B[k, j]
//!                                                                 s0 += a0 * b; s1 += a1 * b }
//! ```
//!
//! Points of a parallel loop do not depend on each other, so any interleaving of them is right.

use crate::analysis::types::FromMlir;
use spirvify_mlir::{Attribute, Block, Operation, Value};
use spirvify_types::VectorType;
use super::copy::{Copier, is_pure, statements, used_by};
use super::emit::{Emit, Values};
use super::nest::Nest;

const MOST_POINTS: i64 = 8;
/// The lanes of all results in the coarsened body, as a measure of its code and of its registers.
const MOST_LANES: i64 = 256;

/// How many points are worth computing at once.
pub fn points_for(nest: &Nest<'_>) -> i64 {
    let lanes_of = |value: Value| VectorType::from_type(value.ty()).ok().flatten().map_or(1, |ty| ty.lanes() as i64);
    let (mut lanes, mut is_opaque) = (1, false);
    nest.loops[0].visit( |op| {
        lanes += op.results().map(lanes_of).sum::<i64>();
        is_opaque |= matches!(&*op.name(), "func.call" | "memref.alloc" | "memref.alloca");
    });
    if is_opaque { 1 } else { 1 << (MOST_LANES / lanes).clamp(1, MOST_POINTS).ilog2() }
}

/// For each point, what stands for the values of the nest.
pub struct Points<'c>(Vec<Copier<'c>>);

impl<'c> Points<'c> {
    /// Computes the points that have these induction variables, and returns what each gives to the reductions.
    pub fn compute(emit: Emit<'_, 'c>, nest: &Nest<'c>, variables: &[Values<'c>]) -> Vec<Values<'c>> {
        let mut points = Self(vec![Copier::default(); variables.len()]);
        for (copier, variables) in points.0.iter_mut().zip(variables) {
            copier.bind(nest.loops.iter().flat_map(|op| op.body(0).arguments()), variables.iter().copied());
        }
        for op in nest.loops.iter().flat_map(|op| statements(op.body(0))).filter(|op| !nest.loops.contains(op)) {
            points.op(emit, op);
        }
        points.0.iter().map(|copier| copier.yielded(nest.loops[0].body(0))).collect()
    }

    fn is_shared(&self, value: Value<'c>) -> bool {
        self.0.iter().all(|copier| copier.get(value) == self.0[0].get(value))
    }

    fn op(&mut self, emit: Emit<'_, 'c>, op: Operation<'c>) {
        let name = op.name();
        let only_reads = is_pure(op) || matches!(&*name, "memref.load" | "vector.load" | "vector.transfer_read");
        let has_shared_bounds = |count| self.0.len() > 1 && op.operands().take(count).all(|v| self.is_shared(v));
        if only_reads && used_by(op).into_iter().all(|value| self.is_shared(value)) {
            let copy = self.0[0].op(emit, op);
            self.0.iter_mut().for_each(|copier| copier.bind(op.results(), copy.results()));
        } else if name == "scf.for" && has_shared_bounds(3) {
            let unsigned = op.attribute("unsignedCmp").map(|unit| ("unsignedCmp", unit));
            self.share_loop(emit, op, unsigned.as_slice());
        } else if name == "scf.parallel" && op.body(0).argument_count() == 1 && has_shared_bounds(3) {
            self.share_loop(emit, op, &[]);
        } else {
            self.0.iter_mut().for_each(|copier| _ = copier.op(emit, op));
        }
    }

    /// One `scf.for` that carries the values of every point.
    fn share_loop(&mut self, emit: Emit<'_, 'c>, op: Operation<'c>, attributes: &[(&str, Attribute<'c>)]) {
        let (body, count) = (op.body(0), op.result_count());
        let range = [0, 1, 2].map(|position| self.0[0].get(op.operand(position)));
        let initial: Values = self.0.iter().flat_map(|copier| op.operands().skip(3).map(|v| copier.get(v))).collect();
        let results = emit.repeat_with(attributes, range, &initial, |emit, counter, carried| {
            let own = |point: usize| &carried[point * count..][..count];
            for (point, copier) in self.0.iter_mut().enumerate() {
                copier.bind(body.arguments(), [counter].into_iter().chain(own(point).iter().copied()));
            }
            statements(body).for_each(|inner| self.op(emit, inner));
            self.0
                .iter_mut()
                .enumerate()
                .flat_map(|(point, copier)| next_values(emit, copier, body, own(point)))
                .collect()
        });
        for (point, copier) in self.0.iter_mut().enumerate() {
            copier.bind(op.results(), results[point * count..].iter().copied());
        }
    }
}

/// What a loop's body yields, or for an `scf.parallel`, what its reductions make of that.
fn next_values<'c>(emit: Emit<'_, 'c>, copier: &mut Copier<'c>, body: Block<'c>, carried: &[Value<'c>]) -> Values<'c> {
    let mut next = copier.yielded(body);
    let combiners = body.terminator().into_iter().flat_map(Operation::regions).filter_map(|region| region.entry());
    for ((value, &so_far), combiner) in next.iter_mut().zip(carried).zip(combiners) {
        *value = copier.block(emit, combiner, &[so_far, *value])[0];
    }
    next
}
