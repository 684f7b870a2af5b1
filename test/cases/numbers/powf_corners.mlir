// Power with run-time exponents: negative bases, 0^0, a fractional exponent and a large even one. With
// xs = [-3, -2, 0, -4, -1, 9] and ys = [2, 3, 0, 0.5, 1e10, 0.5] the right result is out = [9, -8, 1,
// NaN, 1, 3].
// input 0: -3 -2 0 -4 -1 9
// input 1: 2 3 0 0.5 1e10 0.5
// expect 2: 9 -8 1 nan 1 3
// tolerance: 0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<6xf32>, %ys: memref<6xf32>, %out: memref<6xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [6, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<6xf32>
      %y = memref.load %ys[%t] : memref<6xf32>
      %r = math.powf %x, %y : f32
      memref.store %r, %out[%t] : memref<6xf32>
      gpu.return
    }
  }
}
