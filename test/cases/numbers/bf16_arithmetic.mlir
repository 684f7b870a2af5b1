// Adds a bf16 constant to a value rounded to bf16, on a target with no bfloat16 extension; the sum is
// a tie that rounds to even. With in = [256.0] the right result is out = [260.0].
// input 0: 256
// expect 1: 260
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<1xf32>, %out: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %x = memref.load %in[%c0] : memref<1xf32>
      %k = arith.constant 3.0 : bf16
      %h = arith.truncf %x : f32 to bf16
      %s = arith.addf %h, %k : bf16
      %r = arith.extf %s : bf16 to f32
      memref.store %r, %out[%c0] : memref<1xf32>
      gpu.return
    }
  }
}
