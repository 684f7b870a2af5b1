// Types that IREE's default target lacks: i64, bf16, i8 and i1.
// REQUIRES: iree
// RUN: %with-iree spirvify iree-compile %s --iree-hal-target-device=vulkan -o %t
// RUN: %with-iree iree-run-module --device=vulkan --module=%t --input=3xi64=4294967296,0,7 --input=3xi64=1,1,-2 \
// RUN:   --input=3xf32=3,-1,7.5 | FileCheck %s
// CHECK: 3xi64=4294967295 -1 9
// CHECK: 3xbf16=3 -1 7.5
// CHECK: 3xi8=3 -1 7
// CHECK: 3xi1=01 00 01
func.func @main(%a: tensor<3xi64>, %b: tensor<3xi64>, %x: tensor<3xf32>)
    -> (tensor<3xi64>, tensor<3xbf16>, tensor<3xi8>, tensor<3xi1>) {
  %zeros = arith.constant dense<0.0> : tensor<3xf32>
  %difference = arith.subi %a, %b : tensor<3xi64>
  %short = arith.truncf %x : tensor<3xf32> to tensor<3xbf16>
  %bytes = arith.fptosi %x : tensor<3xf32> to tensor<3xi8>
  %positive = arith.cmpf ogt, %x, %zeros : tensor<3xf32>
  return %difference, %short, %bytes, %positive : tensor<3xi64>, tensor<3xbf16>, tensor<3xi8>, tensor<3xi1>
}
