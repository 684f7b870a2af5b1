// A transfer read that runs off the end of the buffer and is padded with 100, summed afterwards. With
// in = [1, 2, 3, 4, 5, 6] the right result is out = [5 + 6 + 100 + 100] = [211].
// input 0: 1 2 3 4 5 6
// expect 1: 211
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<6xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %pad = arith.constant 100 : i32
      %v = vector.transfer_read %in[%c4], %pad : memref<6xi32>, vector<4xi32>
      %s = vector.reduction <add>, %v : vector<4xi32> into i32
      memref.store %s, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
