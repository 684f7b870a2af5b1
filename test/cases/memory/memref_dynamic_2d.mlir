// A load from a memref with two dynamic sizes.
// dynamic 0: 2 3
// input 0: 1 2 3 4 5 6
// expect 1: 5
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<?x?xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %v = memref.load %in[%c1, %c1] : memref<?x?xi32>
      memref.store %v, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
