//! The `gpu` dialect. See `docs/gpu.md`.

mod board;
mod group_op;
mod ids;
mod matrix;
mod printf;
mod reduce;
mod shuffle;

pub use board::Boards;

use super::support::Row;
use super::{Lowered, Lowering};
use crate::error::Result;
use crate::mlir::Value;
use crate::numbers::Num;
use crate::spirv::{Op, Ty};
use crate::vectors::Vector;

pub const ROWS: &[Row] = &[
    (&["gpu.thread_id"], |l, op| l.define_index(op, l.id("LocalInvocationId", ids::axis(op)))),
    (&["gpu.block_id"], |l, op| l.define_index(op, l.id("WorkgroupId", ids::axis(op)))),
    (&["gpu.global_id"], |l, op| l.define_index(op, l.id("GlobalInvocationId", ids::axis(op)))),
    (&["gpu.grid_dim"], |l, op| l.define_index(op, l.id("NumWorkgroups", ids::axis(op)))),
    (&["gpu.block_dim"], |l, op| l.define_index(op, l.workgroup_size(ids::axis(op))?)),
    (&["gpu.lane_id"], |l, op| l.define_index(op, l.lane()?)),
    (&["gpu.subgroup_id"], |l, op| l.define_index(op, l.subgroup_number("SubgroupId")?)),
    (&["gpu.num_subgroups"], |l, op| l.define_index(op, l.subgroup_number("NumSubgroups")?)),
    (&["gpu.subgroup_size"], |l, op| l.define_index(op, l.subgroup_size()?)),
    (&["gpu.barrier"], |l, _| l.full_barrier()),
    (&["gpu.shuffle"], |l, op| l.shuffle(op)),
    (&["gpu.rotate"], |l, op| l.rotate(op)),
    (&["gpu.subgroup_broadcast"], |l, op| l.subgroup_broadcast(op)),
    (&["gpu.subgroup_reduce"], |l, op| l.subgroup_reduce(op)),
    (&["gpu.all_reduce"], |l, op| l.all_reduce(op)),
    (&["gpu.printf"], |l, op| l.printf(op)),
    (&["gpu.subgroup_mma_load_matrix"], |l, op| l.load_matrix(op)),
    (&["gpu.subgroup_mma_store_matrix"], |l, op| l.store_matrix(op)),
    (&["gpu.subgroup_mma_compute"], |l, op| l.multiply_matrices(op)),
    (&["gpu.subgroup_mma_constant_matrix"], |l, op| l.constant_matrix(op)),
    (&["gpu.subgroup_mma_elementwise"], |l, op| l.elementwise_matrix(op)),
    (&["gpu.subgroup_mma_extract_thread_local"], |l, op| l.extract_from_matrix(op)),
    (&["gpu.subgroup_mma_insert_thread_local"], |l, op| l.insert_into_matrix(op)),
];

#[rustfmt::skip]
pub const REFUSED: &[(&[&str], &str)] = &[
    (
        &["gpu.cluster_block_id", "gpu.cluster_dim", "gpu.cluster_dim_blocks", "gpu.cluster_id"],
        "SPIR-V has no clusters of workgroups; index the grid with gpu.block_id",
    ),
    (&["gpu.dynamic_shared_memory"], "SPIR-V fixes workgroup memory when it is compiled; use a workgroup attribution"),
    (&["gpu.warp_execute_on_lane_0"], "it is a stage of vector distribution; finish that, which leaves an scf.if"),
    (
        &["gpu.launch", "gpu.launch_func", "gpu.terminator"],
        "a device cannot launch kernels; launch from the top level of a host function",
    ),
    (
        &["gpu.alloc", "gpu.binary", "gpu.dealloc", "gpu.host_register", "gpu.host_unregister", "gpu.memcpy",
          "gpu.memset", "gpu.set_default_device", "gpu.wait"],
        "it is for the host; keep it in a function that launches kernels",
    ),
    (
        &["gpu.create_2to4_spmat", "gpu.create_bsr", "gpu.create_coo", "gpu.create_coo_aos", "gpu.create_csc",
          "gpu.create_csr", "gpu.create_dn_tensor", "gpu.destroy_dn_tensor", "gpu.destroy_sp_mat", "gpu.sddmm",
          "gpu.sddmm_buffer_size", "gpu.set_csr_pointers", "gpu.spgemm_copy", "gpu.spgemm_create_descr",
          "gpu.spgemm_destroy_descr", "gpu.spgemm_work_estimation_or_compute", "gpu.spmat_get_size", "gpu.spmm",
          "gpu.spmm_buffer_size", "gpu.spmv", "gpu.spmv_buffer_size"],
        "it calls a host's sparse library; sparsify to loops instead",
    ),
];

/// The invocations that take part in something. The variants are spelled as in the SPIR-V dialect.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scope {
    Subgroup,
    Workgroup,
}

impl<'b, 'c> Lowering<'b, 'c> {
    fn full_barrier(&self) -> Result<()> {
        let buffers = if self.b.target().is_shader() { "UniformMemory" } else { "CrossWorkgroupMemory" };
        self.barrier(Op::ControlBarrier, Scope::Workgroup, &format!("WorkgroupMemory|{buffers}"));
        Ok(())
    }

    /// `op` is `ControlBarrier`, which waits for the others, or `MemoryBarrier`, which only orders memory.
    fn barrier(&self, op: Op, scope: Scope, memory: &str) {
        let flushes = if self.b.target().has_vulkan_memory_model { "|MakeAvailable|MakeVisible" } else { "" };
        let scope = format!("#spirv.scope<{scope:?}>");
        let semantics = format!("#spirv.memory_semantics<AcquireRelease|{memory}{flushes}>");
        let waits = if op == Op::ControlBarrier { format!("execution_scope = {scope}, ") } else { String::new() };
        let attributes = format!("{waits}memory_scope = {scope}, memory_semantics = {semantics}");
        self.b.effect(op, Ty::Void, &[], self.b.module.attributes(&attributes));
    }

    /// A scalar or a vector, with each fragment replaced.
    fn map_fragments(&self, value: Value<'c>, map: impl Fn(Num<'b>) -> Result<Num<'b>>) -> Result<Lowered<'b>> {
        match self.value(value)? {
            Lowered::Number(number) => map(number).map(Lowered::from),
            Lowered::Vector(vector) => {
                let mut mapped = Vector::clone(&vector);
                for fragment in &mut mapped.fragments {
                    *fragment = map(*fragment)?;
                }
                Ok(mapped.into())
            }
            _ => crate::error::refuse!(
                "only numbers and vectors can pass between invocations; pass the parts one by one"
            ),
        }
    }
}
