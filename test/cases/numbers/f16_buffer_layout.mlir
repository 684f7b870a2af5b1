// A buffer of f16 without 16-bit capabilities keeps 2-byte elements: out = [1, 2, 3, 4].
// input 0: 1 2 3 4
// expect 1: 1 2 3 4
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xf16>, %out: memref<4xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xf16>
      %r = arith.extf %x : f16 to f32
      memref.store %r, %out[%t] : memref<4xf32>
      gpu.return
    }
  }
}
