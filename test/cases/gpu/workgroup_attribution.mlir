// Reverses four values through a workgroup attribution of gpu.func and a barrier. With in = [1, 2, 3,
// 4] the right result is out = [4, 3, 2, 1].
// input 0: 1 2 3 4
// expect 1: 4 3 2 1
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<4xi32>, %out: memref<4xi32>)
        workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %c3 = arith.constant 3 : index
      %t = gpu.thread_id x
      %v = memref.load %in[%t] : memref<4xi32>
      memref.store %v, %tile[%t] : memref<4xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %o = arith.subi %c3, %t : index
      %w = memref.load %tile[%o] : memref<4xi32, #gpu.address_space<workgroup>>
      memref.store %w, %out[%t] : memref<4xi32>
      gpu.return
    }
  }
}
