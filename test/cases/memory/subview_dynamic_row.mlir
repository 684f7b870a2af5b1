// Each invocation takes a row of a matrix as a subview with a run-time offset and reads its last
// element. With in = [[1, 2, 3], [4, 5, 6]] the right result is out = [3, 6].
// input 0: 1 2 3 4 5 6
// expect 1: 3 6
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2x3xi32>, %out: memref<2xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>} {
      %c2 = arith.constant 2 : index
      %t = gpu.thread_id x
      %row = memref.subview %in[%t, 0] [1, 3] [1, 1] : memref<2x3xi32> to memref<3xi32, strided<[1], offset: ?>>
      %v = memref.load %row[%c2] : memref<3xi32, strided<[1], offset: ?>>
      memref.store %v, %out[%t] : memref<2xi32>
      gpu.return
    }
  }
}
