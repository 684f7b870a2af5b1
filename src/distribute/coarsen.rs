//! Thread coarsening: an invocation computes several points of a nest at once. What is the same for
//! all of them is computed once, and a loop with the same bounds for all is fused,
//! so rows of a matrix product load a column once.
//!
//! ```text
//! for k { a = A[i, k]; b = B[k, j]; s += a * b }   ->   for k { a0 = A[i, k]; a1 = A[i + 1, k]; b = B[k, j]
//!                                                                 s0 += a0 * b; s1 += a1 * b }
//! ```
//!
//! Points of a parallel loop do not depend on each other, so any interleaving of them is right.

use super::copy::Copier;
use super::emit::{Emit, Values};
use super::nest::Nest;
use super::query::{is_pure, statements, used_by};
use crate::analysis::types::FromMlir;
use spirvify_mlir::{Block, Operation, Value};
use spirvify_types::VectorType;

const MOST_POINTS: i64 = 8;
/// The lanes of all results in the coarsened body, as a measure of its code and of its registers.
const MOST_LANES: i64 = 256;

/// How many points are worth computing at once.
pub fn points_for(nest: &Nest<'_>) -> i64 {
    let lanes_of = |value: Value| {
        VectorType::from_type(value.ty())
            .ok()
            .flatten()
            .map_or(1, |ty| ty.lanes() as i64)
    };
    let (mut lanes, mut is_opaque) = (1, false);
    nest.loops[0].visit(|op| {
        lanes += op.results().map(lanes_of).sum::<i64>();
        is_opaque |= matches!(&*op.name(), "func.call" | "memref.alloc" | "memref.alloca");
    });
    if is_opaque { 1 } else { points_that_fit(lanes) }
}

/// The most copies of a body with so many lanes that stay within the limits, as a power of two.
fn points_that_fit(lanes: i64) -> i64 {
    1 << (MOST_LANES / lanes).clamp(1, MOST_POINTS).ilog2()
}

/// Copies the body of a nest for several points, op by op.
pub struct Points<'c> {
    /// For each point, what stands for the values of the nest.
    copiers: Vec<Copier<'c>>,
}

impl<'c> Points<'c> {
    /// Computes the points that have these induction variables, and returns what each gives to the reductions.
    pub fn compute(
        emit: Emit<'_, 'c>,
        nest: &Nest<'c>,
        variables: &[Values<'c>],
    ) -> Vec<Values<'c>> {
        let mut points = Self {
            copiers: vec![Copier::default(); variables.len()],
        };
        for (copier, variables) in points.copiers.iter_mut().zip(variables) {
            copier.bind(
                nest.loops.iter().flat_map(|op| op.body(0).arguments()),
                variables.iter().copied(),
            );
        }
        for op in nest.loops.iter().flat_map(|op| statements(op.body(0))) {
            if !nest.loops.contains(&op) {
                points.copy(emit, op);
            }
        }
        points
            .copiers
            .iter()
            .map(|copier| copier.yielded(nest.loops[0].body(0)))
            .collect()
    }

    /// Whether a value is the same for all points.
    fn is_uniform(&self, value: Value<'c>) -> bool {
        self.copiers
            .iter()
            .all(|copier| copier.get(value) == self.copiers[0].get(value))
    }

    /// Whether an op is a loop over one range, which is the same for all points.
    fn can_fuse(&self, op: Operation<'c>) -> bool {
        let is_loop = op.name() == "scf.for"
            || op.name() == "scf.parallel" && op.body(0).argument_count() == 1;
        is_loop
            && self.copiers.len() > 1
            && op.operands().take(3).all(|bound| self.is_uniform(bound))
    }

    fn copy(&mut self, emit: Emit<'_, 'c>, op: Operation<'c>) {
        let only_reads = is_pure(op)
            || matches!(
                &*op.name(),
                "memref.load" | "vector.load" | "vector.transfer_read"
            );
        if only_reads && used_by(op).into_iter().all(|value| self.is_uniform(value)) {
            // One copy serves all points.
            let copy = self.copiers[0].op(emit, op);
            for copier in &mut self.copiers {
                copier.bind(op.results(), copy.results());
            }
        } else if self.can_fuse(op) {
            self.fuse_loop(emit, op);
        } else {
            for copier in &mut self.copiers {
                copier.op(emit, op);
            }
        }
    }

    /// One `scf.for` that carries the values of every point: first all those of the first point, and so on.
    fn fuse_loop(&mut self, emit: Emit<'_, 'c>, op: Operation<'c>) {
        let (body, count) = (op.body(0), op.result_count());
        let unsigned = op
            .attribute("unsignedCmp")
            .map(|unit| ("unsignedCmp", unit));
        let range = [0, 1, 2].map(|position| self.copiers[0].get(op.operand(position)));
        let mut initial = Values::new();
        for copier in &self.copiers {
            initial.extend(op.operands().skip(3).map(|value| copier.get(value)));
        }

        let results = emit.for_loop(
            unsigned.as_slice(),
            range,
            &initial,
            |emit, counter, carried| {
                // The points share the counter, and each has its own part of what is carried.
                let own = |point: usize| &carried[point * count..][..count];
                for (point, copier) in self.copiers.iter_mut().enumerate() {
                    copier.bind(
                        body.arguments(),
                        [counter].into_iter().chain(own(point).iter().copied()),
                    );
                }
                for inner in statements(body) {
                    self.copy(emit, inner);
                }
                let mut next = Values::new();
                for (point, copier) in self.copiers.iter_mut().enumerate() {
                    next.extend(next_values(emit, copier, body, own(point)));
                }
                next
            },
        );

        for (point, copier) in self.copiers.iter_mut().enumerate() {
            copier.bind(op.results(), results[point * count..].iter().copied());
        }
    }
}

/// What a loop's body yields, or for an `scf.parallel`, what its reductions make of that.
fn next_values<'c>(
    emit: Emit<'_, 'c>,
    copier: &mut Copier<'c>,
    body: Block<'c>,
    carried: &[Value<'c>],
) -> Values<'c> {
    let mut next = copier.yielded(body);
    let combiners = body
        .terminator()
        .into_iter()
        .flat_map(Operation::regions)
        .filter_map(|region| region.entry());
    for ((value, &so_far), combiner) in next.iter_mut().zip(carried).zip(combiners) {
        *value = copier.block(emit, combiner, &[so_far, *value])[0];
    }
    next
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_body_gets_fewer_points() {
        assert_eq!(
            [1, 32, 33, 64, 65, 128, 129, 10_000].map(points_that_fit),
            [8, 8, 4, 4, 2, 2, 1, 1]
        );
    }
}
