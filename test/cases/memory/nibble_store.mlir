// Eight invocations each store one 4-bit value into the same packed word. With xs = [1, 15, 2, 14, 3,
// 13, 4, 12] the right result is the 32-bit word 0xC4D3E2F1 (low nibble first).
// input 0: 1 15 2 14 3 13 4 12
// expect 1: 1 15 2 14 3 13 4 12
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<8xi32>, %out: memref<8xi4>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<8xi32>
      %r = arith.trunci %x : i32 to i4
      memref.store %r, %out[%t] : memref<8xi4>
      gpu.return
    }
  }
}
