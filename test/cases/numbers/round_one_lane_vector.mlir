// Rounds half away from zero through a vector of one element. With xs = [2.5, -2.5, 0.49999997,
// 8388609] the right result is out = [3, -3, 0, 8388609].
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
      %v = vector.broadcast %x : f32 to vector<1xf32>
      %n = math.round %v : vector<1xf32>
      %r = vector.extract %n[0] : f32 from vector<1xf32>
      memref.store %r, %out[%t] : memref<4xf32>
      gpu.return
    }
  }
}
