// A maximumf reduction over a NaN and 1 is NaN in either order.
// input 0: nan 1
// input 1: 1 nan
// expect 2: nan nan
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<2xf32>, %ys: memref<2xf32>, %out: memref<2xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<2xf32>
      %y = memref.load %ys[%t] : memref<2xf32>
      %v = vector.from_elements %x, %y : vector<2xf32>
      %r = vector.reduction <maximumf>, %v : vector<2xf32> into f32
      memref.store %r, %out[%t] : memref<2xf32>
      gpu.return
    }
  }
}
