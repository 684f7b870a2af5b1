// Byte 200 shifted right logically by 1 is 100.
// input 0: 200 1 128 255
// expect 1: 100 0 64 127
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xi8>, %out: memref<4xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xi8>
      %one = arith.constant 1 : i8
      %s = arith.shrui %x, %one : i8
      %r = arith.extui %s : i8 to i32
      memref.store %r, %out[%t] : memref<4xi32>
      gpu.return
    }
  }
}
