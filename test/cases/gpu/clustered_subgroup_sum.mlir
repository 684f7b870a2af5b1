// Subgroup sum within clusters of two lanes. With xs = [1, 2, 30, 40] the right result is out = [3, 3,
// 70, 70].
// input 0: 1 2 30 40
// expect 1: 3 3 70 70
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic, GroupNonUniformClustered], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xi32>, %out: memref<4xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xi32>
      %r = gpu.subgroup_reduce add %x cluster(size = 2) : (i32) -> i32
      memref.store %r, %out[%t] : memref<4xi32>
      gpu.return
    }
  }
}
