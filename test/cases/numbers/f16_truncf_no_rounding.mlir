// 2049 rounds to 2048 in f16; doubled it is 4096.
// input 0: 2049
// expect 1: 4096
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<1xf32>, %out: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %x = memref.load %in[%c0] : memref<1xf32>
      %h = arith.truncf %x : f32 to f16
      %d = arith.addf %h, %h : f16
      %r = arith.extf %d : f16 to f32
      memref.store %r, %out[%c0] : memref<1xf32>
      gpu.return
    }
  }
}
