// i8 100 + 100 wraps to -56, so it is below zero: out = [1, 0, 0, 0] for xs = [100, 1, 1, 1].
// input 0: 100 1 1 1
// expect 1: 1 0 0 0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xi8>, %out: memref<4xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xi8>
      %s = arith.addi %x, %x : i8
      %z = arith.constant 0 : i8
      %n = arith.cmpi slt, %s, %z : i8
      %r = arith.extui %n : i1 to i32
      memref.store %r, %out[%t] : memref<4xi32>
      gpu.return
    }
  }
}
