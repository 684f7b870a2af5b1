// On OpenCL too, a group instruction spans only a subgroup, and workgroup memory joins those.

// RUN: spirvify %s --emit-mlir -o - | FileCheck %s --implicit-check-not='FAdd <Workgroup>'
// CHECK: spirv.GroupNonUniformFAdd <Subgroup> <Reduce>

gpu.module @kernels attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Kernel, Addresses, Int64, Groups, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>} {
  gpu.func @main(%x: f32, %out: memref<f32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %sum = gpu.all_reduce add %x {} : (f32) -> f32
    memref.store %sum, %out[] : memref<f32>
    gpu.return
  }
}
