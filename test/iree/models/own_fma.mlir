// A model's own math.fma rounds once: 4097 * 4097 - (2^24 + 2^13) is 1, and 0 if the product is rounded.
// REQUIRES: iree
// RUN: %with-iree spirvify iree-compile %s --iree-hal-target-device=vulkan -o %t
// RUN: %with-iree iree-run-module --device=vulkan --module=%t --input=4xf32=4097 --input=4xf32=-16785408 | FileCheck %s
// CHECK: 4xf32=1 1 1 1
func.func @main(%a: tensor<4xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %result = math.fma %a, %a, %c : tensor<4xf32>
  return %result : tensor<4xf32>
}
