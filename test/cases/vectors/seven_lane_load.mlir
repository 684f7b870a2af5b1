// Loads a vector of seven lanes, a length SPIR-V does not have, and takes its maximum. With in = [3,
// 1, 4, 1, 5, 2, 9, 100] the right result is out = [9].
// input 0: 3 1 4 1 5 2 9 100
// expect 1: 9
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<8xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %v = vector.load %in[%c0] : memref<8xi32>, vector<7xi32>
      %m = vector.reduction <maxsi>, %v : vector<7xi32> into i32
      memref.store %m, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
