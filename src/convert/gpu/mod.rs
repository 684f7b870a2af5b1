//! The `gpu` dialect. See `docs/gpu.md`.

mod barrier;
mod exchange;
mod group_op;
mod ids;
mod matrix;
mod printf;
mod reduce;
mod shuffle;

use crate::convert::lowering::Row;
use spirv::BuiltIn;

pub const ROWS: &[Row] = &[
    (&["gpu.thread_id"], |l, op| {
        l.define_index(op, l.id(BuiltIn::LocalInvocationId, ids::axis(op)))
    }),
    (&["gpu.block_id"], |l, op| {
        l.define_index(op, l.id(BuiltIn::WorkgroupId, ids::axis(op)))
    }),
    (&["gpu.global_id"], |l, op| {
        l.define_index(op, l.id(BuiltIn::GlobalInvocationId, ids::axis(op)))
    }),
    (&["gpu.grid_dim"], |l, op| {
        l.define_index(op, l.id(BuiltIn::NumWorkgroups, ids::axis(op)))
    }),
    (&["gpu.block_dim"], |l, op| {
        l.define_index(op, l.workgroup_size(ids::axis(op))?)
    }),
    (&["gpu.lane_id"], |l, op| l.define_index(op, l.lane()?)),
    (&["gpu.subgroup_id"], |l, op| {
        l.define_index(op, l.subgroup_number(BuiltIn::SubgroupId)?)
    }),
    (&["gpu.num_subgroups"], |l, op| {
        l.define_index(op, l.subgroup_number(BuiltIn::NumSubgroups)?)
    }),
    (&["gpu.subgroup_size"], |l, op| {
        l.define_index(op, l.subgroup_size()?)
    }),
    (&["gpu.barrier"], |l, _| l.full_barrier()),
    (&["gpu.shuffle"], |l, op| l.shuffle(op)),
    (&["gpu.rotate"], |l, op| l.rotate(op)),
    (&["gpu.subgroup_broadcast"], |l, op| {
        l.subgroup_broadcast(op)
    }),
    (&["gpu.subgroup_reduce"], |l, op| l.subgroup_reduce(op)),
    (&["gpu.all_reduce"], |l, op| l.all_reduce(op)),
    (&["gpu.printf"], |l, op| l.printf(op)),
    (&["gpu.subgroup_mma_load_matrix"], |l, op| l.load_matrix(op)),
    (&["gpu.subgroup_mma_store_matrix"], |l, op| {
        l.store_matrix(op)
    }),
    (&["gpu.subgroup_mma_compute"], |l, op| {
        l.multiply_matrices(op)
    }),
    (&["gpu.subgroup_mma_constant_matrix"], |l, op| {
        l.constant_matrix(op)
    }),
    (&["gpu.subgroup_mma_elementwise"], |l, op| {
        l.elementwise_matrix(op)
    }),
    (&["gpu.subgroup_mma_extract_thread_local"], |l, op| {
        l.extract_from_matrix(op)
    }),
    (&["gpu.subgroup_mma_insert_thread_local"], |l, op| {
        l.insert_into_matrix(op)
    }),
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
