//! The `gpu` dialect's ids, barrier and reductions.

use super::Lowering;
use super::support::Row;
use crate::error::{Result, refuse};
use crate::mlir::Operation;
use crate::numbers::{Combiner, Num};
use crate::spirv::{Op, Scalar, Ty};
use crate::types::{Element, FastMath};

pub const ROWS: &[Row] = &[
    (&["gpu.thread_id"], |l, op| l.id_along_axis(op, "LocalInvocationId")),
    (&["gpu.block_id"], |l, op| l.id_along_axis(op, "WorkgroupId")),
    (&["gpu.global_id"], |l, op| l.id_along_axis(op, "GlobalInvocationId")),
    (&["gpu.grid_dim"], |l, op| l.id_along_axis(op, "NumWorkgroups")),
    (&["gpu.block_dim"], |l, op| l.workgroup_size(op)),
    (&["gpu.lane_id"], |l, op| l.subgroup_number(op, "SubgroupLocalInvocationId")),
    (&["gpu.subgroup_id"], |l, op| l.subgroup_number(op, "SubgroupId")),
    (&["gpu.num_subgroups"], |l, op| l.subgroup_number(op, "NumSubgroups")),
    (&["gpu.subgroup_size"], |l, op| l.subgroup_number(op, "SubgroupSize")),
    (&["gpu.barrier"], |l, _| l.barrier()),
    (&["gpu.subgroup_reduce"], |l, op| l.group_reduce(op, "Subgroup")),
    (&["gpu.all_reduce"], |l, op| l.group_reduce(op, "Workgroup")),
];

fn axis(op: Operation<'_>) -> usize {
    let keyword = op.required("dimension").keyword();
    ['x', 'y', 'z'].iter().position(|&axis| keyword.ends_with(axis)).expect("an axis")
}

impl<'c> Lowering<'_, 'c> {
    fn built_in(&self, op: Operation<'c>, name: &'static str, ty: Ty, lane: usize) -> Result<()> {
        let value = self.b.address_of(self.b.module.built_in(name, ty)).load(ty).lane(lane);
        value.assume_range(0..=i32::MAX.into());
        self.define(op, Num::from(value.resize(self.b.index_type().scalar(), false)))
    }

    fn id_along_axis(&self, op: Operation<'c>, name: &'static str) -> Result<()> {
        let scalar = if self.b.target().is_shader() { Scalar::I32 } else { self.b.index_type().scalar() };
        self.built_in(op, name, Ty::number(scalar, 3), axis(op))
    }

    /// Vulkan has the size only as a constant.
    fn workgroup_size(&self, op: Operation<'c>) -> Result<()> {
        let function = self.origins.borrow()[0];
        let stated = function.attribute(super::kernel::ABI).and_then(|abi| abi.as_entry_point_abi());
        let sizes = stated.map_or_else(
            || function.integers("known_block_size"),
            |abi| abi.workgroup_size.iter().map(|&size| size.into()).collect(),
        );
        match sizes.get(axis(op)) {
            Some(&size) => self.define(op, Num::from(self.b.index(size))),
            None if !self.b.target().is_shader() => self.id_along_axis(op, "WorkgroupSize"),
            None => refuse!("the workgroup size is known only in a kernel; pass it as an argument"),
        }
    }

    fn subgroup_number(&self, op: Operation<'c>, name: &'static str) -> Result<()> {
        if self.b.target().is_shader() {
            self.b.target().require("GroupNonUniform", "it")?;
        }
        self.built_in(op, name, Ty::I32, 0)
    }

    fn barrier(&self) -> Result<()> {
        let buffers = if self.b.target().is_shader() { "UniformMemory" } else { "CrossWorkgroupMemory" };
        let attributes = format!(
            "execution_scope = #spirv.scope<Workgroup>, memory_scope = #spirv.scope<Workgroup>, \
             memory_semantics = #spirv.memory_semantics<AcquireRelease|WorkgroupMemory|{buffers}>"
        );
        self.b.effect(Op::ControlBarrier, Ty::Void, &[], self.b.module.attributes(&attributes));
        Ok(())
    }

    fn group_reduce(&self, op: Operation<'c>, scope: &str) -> Result<()> {
        use Combiner::*;
        self.b.target().require("GroupNonUniformArithmetic", "it")?;
        let how = op.attribute("op").and_then(|how| Combiner::from_keyword(how.keyword().rsplit(' ').next()?));
        let is_plain = op.attribute("cluster_size").is_none() && (scope == "Subgroup" || !self.b.target().is_shader());
        let (Some(how), true, super::Lowered::Number(value)) = (how, is_plain, self.value(op.operand(0))?) else {
            refuse!("only plain reductions over a subgroup convert");
        };
        let sees_no_nan = self.reduction_flags().contains(FastMath::NNAN);
        let instruction = match (value.element, how) {
            (Element::I32, Add) => Op::GroupNonUniformIAdd,
            (Element::I32, Mul) => Op::GroupNonUniformIMul,
            (Element::I32, MinSigned) => Op::GroupNonUniformSMin,
            (Element::I32, MaxSigned) => Op::GroupNonUniformSMax,
            (Element::I32, MinUnsigned) => Op::GroupNonUniformUMin,
            (Element::I32, MaxUnsigned) => Op::GroupNonUniformUMax,
            (Element::F32, Add) => Op::GroupNonUniformFAdd,
            (Element::F32, Mul) => Op::GroupNonUniformFMul,
            (Element::F32, MinNumber | Minimum) if how == MinNumber || sees_no_nan => Op::GroupNonUniformFMin,
            (Element::F32, MaxNumber | Maximum) if how == MaxNumber || sees_no_nan => Op::GroupNonUniformFMax,
            _ => refuse!("SPIR-V has no such group operation"),
        };
        let attributes =
            format!("execution_scope = #spirv.scope<{scope}>, group_operation = #spirv.group_operation<Reduce>");
        self.define(
            op,
            value.with(self.b.effect(instruction, value.val.ty(), &[value.val], self.b.module.attributes(&attributes))),
        )
    }
}
