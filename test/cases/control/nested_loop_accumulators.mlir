// Row maxima summed with two nested loops that both carry a value; any variable they need belongs at
// the top of the entry block. With in = [[1, 8, 3], [4, 2, 6]] the right result is out = [14].
// input 0: 1 8 3 4 2 6
// expect 1: 14
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2x3xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %zero = arith.constant 0 : i32
      %total = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> i32 {
        %top = scf.for %j = %c0 to %c3 step %c1 iter_args(%best = %zero) -> i32 {
          %e = memref.load %in[%i, %j] : memref<2x3xi32>
          %m = arith.maxsi %best, %e : i32
          scf.yield %m : i32
        }
        %s = arith.addi %sum, %top : i32
        scf.yield %s : i32
      }
      memref.store %total, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
