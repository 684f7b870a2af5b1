// Flooring division from the index dialect for all four sign pairs. With xs = [9, -9, 9, -9] and ys =
// [4, 4, -4, -4] the right result is out = [2, -3, -3, 2].
// input 0: 9 -9 9 -9
// input 1: 4 4 -4 -4
// expect 2: 2 -3 -3 2
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xi32>, %ys: memref<4xi32>, %out: memref<4xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xi32>
      %y = memref.load %ys[%t] : memref<4xi32>
      %a = arith.index_cast %x : i32 to index
      %b = arith.index_cast %y : i32 to index
      %q = index.floordivs %a, %b
      %r = arith.index_cast %q : index to i32
      memref.store %r, %out[%t] : memref<4xi32>
      gpu.return
    }
  }
}
