// ctlz of i8 1 is 7.
// input 0: 1
// expect 1: 7
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<1xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %x = memref.load %in[%c0] : memref<1xi32>
      %a = arith.trunci %x : i32 to i8
      %n = math.ctlz %a : i8
      %r = arith.extui %n : i8 to i32
      memref.store %r, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
