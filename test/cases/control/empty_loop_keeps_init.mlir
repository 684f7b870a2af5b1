// A product loop whose trip count is read from memory and is zero, so the loop result is its initial
// value. With in = [0, 7] the right result is out = [7].
// input 0: 0 7
// expect 1: 7
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %count = memref.load %in[%c0] : memref<2xi32>
      %seed = memref.load %in[%c1] : memref<2xi32>
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %three = arith.constant 3 : i32
      %p = scf.for %k = %zero to %count step %one iter_args(%run = %seed) -> i32 : i32 {
        %m = arith.muli %run, %three : i32
        scf.yield %m : i32
      }
      memref.store %p, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
