// A loop written with cf branches whose header carries an index and a running sum; Vulkan needs it
// structured. With in = [4, 5, 6] the right result is out = [15].
// input 0: 4 5 6
// expect 1: 15
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<3xi32>, %out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
        %zero = arith.constant 0 : i32
        cf.br ^head(%c3, %zero : index, i32)
      ^head(%left: index, %sum: i32):
        %done = arith.cmpi eq, %left, %c0 : index
        cf.cond_br %done, ^exit, ^step
      ^step:
        %k = arith.subi %left, %c1 : index
        %e = memref.load %in[%k] : memref<3xi32>
        %more = arith.addi %sum, %e : i32
        cf.br ^head(%k, %more : index, i32)
      ^exit:
        memref.store %sum, %out[%c0] : memref<1xi32>
        gpu.return
    }
  }
}
