// expm1(1e-10) + log1p(1e-10) is 2e-10.
// input 0: 1e-10
// expect 1: 2e-10
// tolerance: 1e-16
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<1xf32>, %out: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<1xf32>
      %a = math.expm1 %x : f32
      %b = math.log1p %x : f32
      %r = arith.addf %a, %b : f32
      memref.store %r, %out[%t] : memref<1xf32>
      gpu.return
    }
  }
}
