// minimumf of [NaN, 1, 0, -0] and [1, NaN, -0, 0] is [NaN, NaN, -0, -0].
// input 0: nan 1 0 -0
// input 1: 1 nan -0 0
// expect 2: nan nan -0 -0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xf32>, %ys: memref<4xf32>, %out: memref<4xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xf32>
      %y = memref.load %ys[%t] : memref<4xf32>
      %r = arith.minimumf %x, %y : f32
      memref.store %r, %out[%t] : memref<4xf32>
      gpu.return
    }
  }
}
