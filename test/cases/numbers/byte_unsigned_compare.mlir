// Unsigned compare and logical right shift of bytes on a target with no 8-bit types: halves each value
// above 100. With xs = [5, 100, 101, 200] (unsigned) the right result is out = [5, 100, 50, 100].
// input 0: 5 100 101 200
// expect 1: 5 100 50 100
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<4xi8>, %out: memref<4xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<4xi8>
      %limit = arith.constant 100 : i8
      %one = arith.constant 1 : i8
      %big = arith.cmpi ugt, %x, %limit : i8
      %half = arith.shrui %x, %one : i8
      %pick = arith.select %big, %half, %x : i8
      %r = arith.extui %pick : i8 to i32
      memref.store %r, %out[%t] : memref<4xi32>
      gpu.return
    }
  }
}
