// index.rems of -11 and 4 is -3; Vulkan leaves OpSRem undefined there.
// input 0: -11
// input 1: 4
// expect 2: -3
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%xs: memref<1xi32>, %ys: memref<1xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %t = gpu.thread_id x
      %x = memref.load %xs[%t] : memref<1xi32>
      %y = memref.load %ys[%t] : memref<1xi32>
      %a = arith.index_cast %x : i32 to index
      %b = arith.index_cast %y : i32 to index
      %q = index.rems %a, %b
      %r = arith.index_cast %q : index to i32
      memref.store %r, %out[%t] : memref<1xi32>
      gpu.return
    }
  }
}
