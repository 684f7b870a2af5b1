// Zeros of either sign agree, unless a negative one is stated.

// RUN: not spirvify check %s --target base | FileCheck %s
// CHECK: differs in 1 of 3 values
// CHECK-NEXT: [2]: Vulkan 0.0, expected -0.0

// input 0: -0 -0 0
// expect 0: 0 -0 -0
func.func @main(%a: memref<3xf32>) {
  return
}
