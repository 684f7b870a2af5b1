// A kernel calls a helper that returns a quotient and a remainder. With in = [47, 5] the right result
// is out = [9, 2].
// input 0: 47 5
// expect 1: 9 2
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    func.func @divmod(%n: i32, %d: i32) -> (i32, i32) {
      %q = arith.divui %n, %d : i32
      %m = arith.remui %n, %d : i32
      return %q, %m : i32, i32
    }
    gpu.func @main(%in: memref<2xi32>, %out: memref<2xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %a = memref.load %in[%c0] : memref<2xi32>
      %b = memref.load %in[%c1] : memref<2xi32>
      %q, %m = func.call @divmod(%a, %b) : (i32, i32) -> (i32, i32)
      memref.store %q, %out[%c0] : memref<2xi32>
      memref.store %m, %out[%c1] : memref<2xi32>
      gpu.return
    }
  }
}
