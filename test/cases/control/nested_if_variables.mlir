// Nested scf.if results: out = [3] for in = [7, 2].
// input 0: 7 2
// expect 1: 3
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = memref.load %in[%c0] : memref<2xi32>
      %y = memref.load %in[%c1] : memref<2xi32>
      %p = arith.cmpi sgt, %x, %y : i32
      %r = scf.if %p -> i32 {
        %q = arith.cmpi ne, %x, %y : i32
        %v = scf.if %q -> i32 {
          %d = arith.divsi %x, %y : i32
          scf.yield %d : i32
        } else {
          scf.yield %y : i32
        }
        scf.yield %v : i32
      } else {
        scf.yield %x : i32
      }
      memref.store %r, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
