// Unsigned bytes converted straight to float on a target with no 8-bit types. With xs = [0, 127, 128,
// 250] (unsigned) the right result is out = [0.0, 127.0, 128.0, 250.0].
// input 0: 0 127 128 250
// expect 1: 0 127 128 250
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xi8>, %out: memref<4xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xi8>
      %r = arith.uitofp %x : i8 to f32
      memref.store %r, %out[%t] : memref<4xf32>
      gpu.return
    }
  }
}
