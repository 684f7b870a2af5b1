//! Parallel loops, run by one invocation: a nest of sequential loops with the last dimension innermost.
//!
//! ```text
//! %sum = scf.parallel (%i, %j) = ... init (%zero) {        spirv.mlir.loop {           over %i
//!   %x = ...                                          ->     spirv.mlir.loop {         over %j
//!   scf.reduce(%x) { arith.addf }                              %x = ...
//! }                                                            %sum = spirv.FAdd %sum, %x } }
//! ```
//!
//! To spread such a loop over the device, `distribute-parallel-loops` runs first.

use super::loops::Bounds;
use crate::convert::lowered::Lowered;
use crate::convert::lowering::Lowering;
use crate::convert::values::result_types;
use spirvify_mlir::{Operation, Type};
use spirvify_target::{Result, refuse};

/// Is given the counters and the values so far, and gives the next values.
type Body<'a, 'b> = &'a dyn Fn(Vec<Lowered<'b>>, Vec<Lowered<'b>>) -> Result<Vec<Lowered<'b>>>;

impl<'b, 'c> Lowering<'b, 'c> {
    pub fn loop_nest(
        &self,
        bounds: &[Bounds<'b>],
        initial: Vec<Lowered<'b>>,
        types: &[Type<'c>],
        body: Body<'_, 'b>,
    ) -> Result<Vec<Lowered<'b>>> {
        let Some((&outer, inner)) = bounds.split_first() else {
            return body(Vec::new(), initial);
        };
        self.counted_loop(outer, &initial, types, &|counter, so_far| {
            let with_counter = |mut point: Vec<_>, so_far| {
                point.insert(0, counter.into());
                body(point, so_far)
            };
            self.nested(|| self.loop_nest(inner, so_far, types, &with_counter))
        })
    }

    pub(super) fn scf_parallel(&self, op: Operation<'c>) -> Result<()> {
        let [lower, upper, steps] = [0, 1, 2].map(|group| self.natives(op.operand_group(group)));
        let (bounds, types) = (Bounds::of_each(&lower?, &upper?, &steps?), result_types(op));
        let results = self.loop_nest(
            &bounds,
            self.values(op.operand_group(3))?,
            &types,
            &|point, so_far| {
                let reduce = self.block(op.body(0), point)?;
                let combine = |(position, (so_far, term))| {
                    Ok(self
                        .region(
                            reduce.region(position),
                            vec![so_far, term],
                            &types[position..=position],
                        )?
                        .remove(0))
                };
                so_far
                    .into_iter()
                    .zip(self.operands(reduce)?)
                    .enumerate()
                    .map(combine)
                    .collect()
            },
        )?;
        self.define_all(op, results)
    }

    pub(super) fn scf_forall(&self, op: Operation<'c>) -> Result<()> {
        if op.result_count() > 0 {
            refuse!("it has shared outputs, which are tensors; bufferize first");
        }
        let mixed = |(group, name)| self.mixed(&op.integers(name), op.operand_group(group));
        let [lower, upper, steps] = [
            (0, "staticLowerBound"),
            (1, "staticUpperBound"),
            (2, "staticStep"),
        ]
        .map(mixed);
        self.loop_nest(
            &Bounds::of_each(&lower?, &upper?, &steps?),
            Vec::new(),
            &[],
            &|point, none| self.block(op.body(0), point).map(|_| none),
        )?;
        Ok(())
    }
}
