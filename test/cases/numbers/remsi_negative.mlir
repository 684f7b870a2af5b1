// Signed remainder with negative operands, which Vulkan leaves undefined for OpSRem. With xs = [-11,
// 11, -11, -2147483648] and ys = [4, -4, -4, 7] the right result is out = [-3, 3, -3, -2].
// input 0: -11 11 -11 -2147483648
// input 1: 4 -4 -4 7
// expect 2: -3 3 -3 -2
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xi32>, %ys: memref<4xi32>, %out: memref<4xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xi32>
      %y = memref.load %ys[%t] : memref<4xi32>
      %r = arith.remsi %x, %y : i32
      memref.store %r, %out[%t] : memref<4xi32>
      gpu.return
    }
  }
}
