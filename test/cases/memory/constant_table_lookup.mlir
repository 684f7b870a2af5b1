// Looks up a constant tensor with a run-time index. With xs = [4, 0, 2] the right result is out = [11,
// 2, 5].
// input 0: 4 0 2
// expect 1: 11 2 5
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<3xi32>, %out: memref<3xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [3, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<3xi32>
      %primes = arith.constant dense<[2, 3, 5, 7, 11]> : tensor<5xi32>
      %k = arith.index_cast %x : i32 to index
      %r = tensor.extract %primes[%k] : tensor<5xi32>
      memref.store %r, %out[%t] : memref<3xi32>
      gpu.return
    }
  }
}
