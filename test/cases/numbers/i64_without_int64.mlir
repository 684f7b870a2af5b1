// Loads, multiplies, clamps and stores 64-bit integers on a target without Int64. With in =
// [3000000000, 5] the right result is out = [15000000000].
// input 0: 3000000000 5
// expect 1: 15000000000
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2xi64>, %out: memref<1xi64>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %a = memref.load %in[%c0] : memref<2xi64>
      %b = memref.load %in[%c1] : memref<2xi64>
      %m = arith.muli %a, %b : i64
      %r = arith.maxsi %m, %b : i64
      memref.store %r, %out[%c0] : memref<1xi64>
      gpu.return
    }
  }
}
