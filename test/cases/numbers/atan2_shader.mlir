// Two-argument arctangent on a Shader target. With xs = [1, -1] and ys = [-1, 0] the right result is
// out = [2.3561945, -1.5707964].
// input 0: 1 -1
// input 1: -1 0
// expect 2: 2.3561945 -1.5707964
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<2xf32>, %ys: memref<2xf32>, %out: memref<2xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<2xf32>
      %y = memref.load %ys[%t] : memref<2xf32>
      %r = math.atan2 %x, %y : f32
      memref.store %r, %out[%t] : memref<2xf32>
      gpu.return
    }
  }
}
