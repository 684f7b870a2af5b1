// A workgroup allocation must carry no explicit layout on Vulkan.
// expect 0: 1
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %w = memref.alloc() : memref<4xi32, 3>
      %one = arith.constant 1 : i32
      memref.store %one, %w[%c1] : memref<4xi32, 3>
      gpu.barrier
      %v = memref.load %w[%c1] : memref<4xi32, 3>
      memref.store %v, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
