// finish-spirv makes a converted module ready for MLIR's own serializer, and -g keeps source lines.

// RUN: spirvify-opt --convert-to-spirv --finish-spirv %s | FileCheck %s
// CHECK: spirv.module @{{.*}} requires #spirv.vce<v1.{{.}}, [{{.*}}PhysicalStorageBufferAddresses
// CHECK: spirv.GlobalVariable @{{.*}} bind(0, 0)
// CHECK: spirv.EntryPoint "GLCompute" @main

// Both buffers have one struct type, which the serializer decorates twice.
// RUN: spirvify %s -g -o - | spirv-dis | FileCheck %s --check-prefix=LINES --implicit-check-not=non_semantic

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Int64, PhysicalStorageBufferAddresses],
    [SPV_KHR_physical_storage_buffer]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%near: memref<f32>, %far: memref<f32, 11>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      %x = memref.load %far[] : memref<f32, 11>
      // LINES: OpLine %{{.*}} [[@LINE+2]] 12
      // LINES-NEXT: OpFNegate
      %y = arith.negf %x : f32
      memref.store %y, %near[] : memref<f32>
      gpu.return
    }
  }
}
