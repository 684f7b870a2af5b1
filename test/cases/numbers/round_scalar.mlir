// math.round of [2.5, -2.5, 0.49999997, 8388609] is [3, -3, 0, 8388609].
// input 0: 2.5 -2.5 0.49999997 8388609
// expect 1: 3 -3 0 8388609
// tolerance: 0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xf32>, %out: memref<4xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xf32>
      %r = math.round %x : f32
      memref.store %r, %out[%t] : memref<4xf32>
      gpu.return
    }
  }
}
