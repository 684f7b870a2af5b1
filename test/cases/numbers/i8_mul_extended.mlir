// High half of the unsigned i8 product 200 * 100 is 78.
// input 0: 200 100
// expect 1: 78
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<2xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = memref.load %in[%c0] : memref<2xi32>
      %y = memref.load %in[%c1] : memref<2xi32>
      %a = arith.trunci %x : i32 to i8
      %b = arith.trunci %y : i32 to i8
      %lo, %hi = arith.mului_extended %a, %b : i8
      %r = arith.extui %hi : i8 to i32
      memref.store %r, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
