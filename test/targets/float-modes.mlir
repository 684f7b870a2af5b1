// A kernel asks for each float mode that the target has, at each width that the module uses.

// RUN: spirvify %s --target full+RoundingModeRTE --emit-mlir -o - | FileCheck %s
// CHECK: requires #spirv.vce<v1.{{[0-9]}}, [Float64, RoundingModeRTE, Shader, SignedZeroInfNanPreserve]
// CHECK: "SignedZeroInfNanPreserve", 32
// CHECK-NEXT: "SignedZeroInfNanPreserve", 64
// CHECK-NEXT: "RoundingModeRTE", 32
// CHECK-NEXT: "RoundingModeRTE", 64
// CHECK-NOT: ExecutionMode

// RUN: spirvify %s --target full-SignedZeroInfNanPreserve --emit-mlir -o - | not grep 'Preserve"'

// Each named Vulkan target keeps NaN, infinity and -0.
// RUN: spirvify %s --target base+Float64 --emit-mlir -o - | FileCheck %s --check-prefix=NAMED
// RUN: spirvify %s --target vulkan1.3+Float64 --emit-mlir -o - | FileCheck %s --check-prefix=NAMED
// NAMED: "SignedZeroInfNanPreserve", 32

// With them, a zero that the driver finds by unrolling keeps its effect.
// RUN: %validated spirvify check %s --target device | FileCheck %s --check-prefix=RUNS --implicit-check-not=VUID
// RUNS: 1 passed
// RUN: spirvify check %s --target device --via llvm

// RUN: not spirvify check %s --target full+DenormPreserve | FileCheck %s --check-prefix=LACKING
// LACKING: lacks DenormPreserve for floats of 32 bits

// input 0: -0
// expect 1: 1
func.func @main(%x: memref<1xf32>, %sign: memref<f64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %sum = scf.for %i = %c0 to %c1 step %c1 iter_args(%so_far = %zero) -> f32 {
    %term = memref.load %x[%i] : memref<1xf32>
    %next = arith.addf %so_far, %term : f32
    scf.yield %next : f32
  }
  %unit = math.copysign %one, %sum : f32
  %wide = arith.extf %unit : f32 to f64
  memref.store %wide, %sign[] : memref<f64>
  return
}
