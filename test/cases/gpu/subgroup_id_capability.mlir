// The only subgroup feature used is the subgroup id builtin, so the module must still declare the
// GroupNonUniform capability. With one invocation the right result is out = [0].
// expect 0: 0
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader, GroupNonUniform], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%out: memref<1xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %g = gpu.subgroup_id : index
      %v = arith.index_castui %g : index to i32
      memref.store %v, %out[%c0] : memref<1xi32>
      gpu.return
    }
  }
}
