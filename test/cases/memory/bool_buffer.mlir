// Negates a buffer of i1 (one byte per element) on a target with no 8-bit storage. With bytes in = [1,
// 0, 0, 1] the right result is bytes out = [0, 1, 1, 0].
// input 0: 1 0 0 1
// expect 1: 0 1 1 0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<4xi1>, %out: memref<4xi1>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %yes = arith.constant true
      %p = memref.load %in[%t] : memref<4xi1>
      %q = arith.xori %p, %yes : i1
      memref.store %q, %out[%t] : memref<4xi1>
      gpu.return
    }
  }
}
