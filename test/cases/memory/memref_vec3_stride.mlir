// A buffer of vector<3xf32> needs a 16-byte array stride on Vulkan.
// input 0: 1 2 3 4 5 6
// input 1: 0
// expect 1: 4 5 6 0 0 0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2xvector<3xf32>>, %out: memref<2xvector<3xf32>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %v = memref.load %in[%c1] : memref<2xvector<3xf32>>
      memref.store %v, %out[%c0] : memref<2xvector<3xf32>>
      gpu.return
    }
  }
}
