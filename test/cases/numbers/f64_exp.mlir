// GLSL Exp takes only 16- and 32-bit floats.
// input 0: 1
// expect 1: 2.718281828459045
// tolerance: 2e-16
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, Float64], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<1xf64>, %out: memref<1xf64>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<1xf64>
      %r = math.exp %x : f64
      memref.store %r, %out[%t] : memref<1xf64>
      gpu.return
    }
  }
}
