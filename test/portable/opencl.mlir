// OpenCL takes each scalar as its bytes, fuses no product with a sum, and keeps printf out of the results.

// RUN: spirvify --target opencl %s --emit-mlir -o - | FileCheck %s
// CHECK: spirv.func @main(%{{.*}}: i8, %{{.*}}: i16, %{{.*}}: i16, %{{.*}}: i32, %{{.*}}: !spirv.ptr
// CHECK: spirv.ExecutionMode @main "ContractionOff"
// RUN: grep -v gpu.printf %s > %t.mlir
// RUN: spirvify --target opencl-Int8-Int16 --emit-mlir -o - %t.mlir | FileCheck %s --check-prefix=WORDS
// WORDS: spirv.func @main(%{{.*}}: i32, %{{.*}}: i32, %{{.*}}: i32, %{{.*}}: i32, %{{.*}}: !spirv.ptr
// RUN: %if opencl %{ spirvify check --target opencl-Int8-Int16 --device= %t.mlir %}

// RUN: %if opencl %{ spirvify check --target opencl --device= %s | FileCheck %s --check-prefix=RUNS %}
// RUNS: it prints -70000
// RUNS: PASS

// input 0: 1
// input 1: 1.5
// input 2: -2.25
// input 3: -70000
// expect 4: -70000.75

gpu.module @kernels {
  gpu.func @main(%flag: i1, %half: f16, %brain: bf16, %odd: i24, %out: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %a = arith.extf %half : f16 to f32
    %b = arith.extf %brain : bf16 to f32
    %c = arith.sitofp %odd : i24 to f32
    %sum = arith.addf %a, %b : f32
    %total = arith.addf %sum, %c : f32
    %chosen = arith.select %flag, %total, %a : f32
    memref.store %chosen, %out[] : memref<f32>
    gpu.printf "it prints %d\n", %odd : i24
    gpu.return
  }
}
