//! Ops that run one of their regions. The results go through variables.
//!
//! ```text
//! %r = scf.if %c { scf.yield %a }      ->   spirv.mlir.selection on %c { spirv.Store %v, %a } { spirv.Store %v, %b }
//!      else { scf.yield %b }                %r = spirv.Load %v
//! ```

use crate::convert::lowering::Lowering;
use crate::convert::parts::{StackSlots, widen_all};
use crate::convert::values::result_types;
use spirvify_ir::{BlockId, Val};
use spirvify_mlir::{Operation, Region};
use spirvify_target::Result;

impl<'b, 'c> Lowering<'b, 'c> {
    /// Lowers each region into a block of its own, which ends by storing the op's results.
    fn arms(
        &self,
        op: Operation<'c>,
        regions: impl Iterator<Item = Region<'c>>,
    ) -> Result<(Vec<BlockId>, StackSlots<'b>)> {
        let types = result_types(op);
        let mut layouts = self.layouts(types.iter().copied())?;
        let mut arms = Vec::new();
        for region in regions.filter(|region| region.entry().is_some()) {
            let block = self.b.new_block();
            let yielded = self
                .b
                .within(block, || self.region(region, Vec::new(), &types))?;
            widen_all(&mut layouts, &yielded);
            arms.push((block, yielded));
        }
        let results = StackSlots::new(self.b, layouts);
        for (block, yielded) in &arms {
            self.b.within(*block, || results.store(self, yielded));
        }
        Ok((arms.into_iter().map(|arm| arm.0).collect(), results))
    }

    pub fn if_else(&self, op: Operation<'c>, condition: Val<'b>) -> Result<()> {
        let (blocks, results) = self.arms(op, op.regions())?;
        self.b
            .selection(condition, blocks[0], blocks.get(1).copied());
        self.define_all(op, results.load(self.b))
    }

    /// The cases follow one another, so that any number of them stays within SPIR-V's nesting limit.
    pub(super) fn index_switch(&self, op: Operation<'c>) -> Result<()> {
        let (key, cases) = (
            self.native(op.operand(0))?,
            self.mixed(&op.integers("cases"), [])?,
        );
        let (blocks, results) = self.arms(op, op.regions())?;
        let mut is_listed = self.b.boolean(false);
        for (case, &block) in cases.into_iter().zip(&blocks[1..]) {
            let matches = key.equals(case);
            self.b.selection(matches, block, None);
            is_listed = is_listed | matches;
        }
        self.b.selection(!is_listed, blocks[0], None);
        self.define_all(op, results.load(self.b))
    }
}
