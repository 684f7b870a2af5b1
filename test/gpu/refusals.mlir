// RUN: mlir-opt --convert-to-spirv --split-input-file --verify-diagnostics %s

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformShuffle],
    [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.module @device {
    gpu.func @main(%x: f32) kernel attributes {known_block_size = array<i32: 16, 1, 1>} {
      %c16 = arith.constant 16 : i32
      // expected-error @below {{it spans 16 lanes, but the target's subgroup_size is 8}}
      %shuffled:2 = gpu.shuffle xor %x, %c16, %c16 : f32
      // expected-error @below {{it spans 16 lanes}}
      %sum = gpu.subgroup_reduce add %x cluster(size = 4, stride = 4) : (f32) -> f32
      // expected-error @below {{has no printf for Vulkan}}
      gpu.printf "%f", %x : f32
      // expected-error @below {{SPIR-V has no clusters of workgroups}}
      %cluster = gpu.cluster_id x
      // expected-error @below {{a subgroup matrix of this type needs the CooperativeMatrixKHR capability}}
      %matrix = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<8x8xf32, "COp">
      gpu.return
    }
  }
}

// -----

gpu.module @device attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @width() -> index {
    // expected-error @below {{the workgroup size, on which the module's kernels do not agree}}
    %width = gpu.block_dim x
    return %width : index
  }
  gpu.func @narrow() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{it needs the GroupNonUniform capability}}
    %lane = gpu.lane_id
    gpu.return
  }
  gpu.func @wide() kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    gpu.return
  }
}
