// Reads three floats as one vector at offset 1 of a scalar buffer under logical addressing, squares
// them and writes them back as a vector. With in = [1, 2, 3, 4] the right result is out = [4, 9, 16].
// input 0: 1 2 3 4
// expect 1: 4 9 16
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<4xf32>, %out: memref<3xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %v = vector.load %in[%c1] : memref<4xf32>, vector<3xf32>
      %s = arith.mulf %v, %v : vector<3xf32>
      vector.store %s, %out[%c0] : memref<3xf32>, vector<3xf32>
      gpu.return
    }
  }
}
