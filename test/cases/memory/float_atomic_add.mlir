// Four invocations add floats atomically into one cell, on a target that has float atomic add. With in
// = [0.5, 1.5, 2, 4] and out = [1] beforehand, the right result is out = [9].
// input 0: 0.5 1.5 2 4
// input 1: 1
// expect 1: 9
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, AtomicFloat32AddEXT], [SPV_KHR_storage_buffer_storage_class, SPV_EXT_shader_atomic_float_add]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<4xf32>, %out: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %t = gpu.thread_id x
      %v = memref.load %in[%t] : memref<4xf32>
      %old = memref.atomic_rmw addf %v, %out[%c0] : (f32, memref<1xf32>) -> f32
      gpu.return
    }
  }
}
