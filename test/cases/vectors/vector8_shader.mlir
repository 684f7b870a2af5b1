// A vector of 8 lanes in a buffer on a Shader target.
// input 0: 1 2 3 4 5 6 7 8
// expect 1: 2 4 6 8 10 12 14 16
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<1xvector<8xf32>>, %out: memref<1xvector<8xf32>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<1xvector<8xf32>>
      %r = arith.addf %x, %x : vector<8xf32>
      memref.store %r, %out[%t] : memref<1xvector<8xf32>>
      gpu.return
    }
  }
}
