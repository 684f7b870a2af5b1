// Element 2 of a view with offset 1 and stride 2 is element 5 of the buffer.
// input 0: 10 11 12 13 14 15
// expect 1: 15
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<3xi32, strided<[2], offset: 1>>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %v = memref.load %in[%c2] : memref<3xi32, strided<[2], offset: 1>>
      memref.store %v, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
