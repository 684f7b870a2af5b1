// A kernel with kept ops stays in its gpu.module. Once they are lowered, a second run finishes it.
// RUN: mlir-opt --convert-to-spirv=keep-dialects=math %s -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: sed s/math.sqrt/spirv.GL.Sqrt/ %t.mlir | mlir-opt --convert-to-spirv -o %t.finished.mlir
// RUN: spirvify %t.finished.mlir -o - | spirv-dis | FileCheck %s --check-prefix=BINARY

// CHECK:  gpu.module @kernels
// CHECK:    spirv.func @main
// CHECK:      math.sqrt
// BINARY: OpEntryPoint GLCompute %main
// BINARY: Sqrt
gpu.module @kernels {
  gpu.func @main(%values: memref<8xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.thread_id x
    %value = memref.load %values[%i] : memref<8xf32>
    %root = math.sqrt %value : f32
    memref.store %root, %values[%i] : memref<8xf32>
    gpu.return
  }
}
