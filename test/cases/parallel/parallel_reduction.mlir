// A two-dimensional scf.parallel with a sum and a maximum reduction. With in = [[1, 8, 3], [4, 2, 6]]
// the right result is out = [24, 8].
// input 0: 1 8 3 4 2 6
// expect 1: 24 8
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2x3xi32>, %out: memref<2xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %zero = arith.constant 0 : i32
      %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %c3) step (%c1, %c1) init (%zero, %zero) -> (i32, i32) {
        %e = memref.load %in[%i, %j] : memref<2x3xi32>
        scf.reduce(%e, %e : i32, i32) {
        ^bb0(%a: i32, %b: i32):
          %s = arith.addi %a, %b : i32
          scf.reduce.return %s : i32
        }, {
        ^bb0(%a: i32, %b: i32):
          %m = arith.maxsi %a, %b : i32
          scf.reduce.return %m : i32
        }
      }
      memref.store %r#0, %out[%c0] : memref<2xi32>
      memref.store %r#1, %out[%c1] : memref<2xi32>
      gpu.return
    }
  }
}
