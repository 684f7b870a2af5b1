// The kernel does nothing and the reference writes, so the CPU's values and the inputs are shown.

// RUN: not spirvify check %s --target full > %t.0 && FileCheck %s < %t.0
// CHECK: argument 0 (memref<2xf8E4M3FN>) differs in 1 of 2 values
// CHECK-NEXT: [1]: Vulkan 1.5, CPU 3.0
// CHECK-NEXT: argument 1 (memref<2xcomplex<f64>>) differs in 2 of 4 values
// CHECK-NEXT: [1] re: Vulkan 1.0, CPU -3.0
// CHECK-NEXT: [1] im: Vulkan 2.0, CPU 4.0
// CHECK-NEXT: argument 2 (memref<2xvector<3xbf16>>) differs in 3 of 6 values
// CHECK-NEXT: [1] lane 0: Vulkan 4.0, CPU 2.0
// CHECK: argument 3 (memref<2xi128>) differs in 1 of 2 values
// CHECK-NEXT: [1]: Vulkan -100000000000000000000000, CPU -14285714285714285714285
// CHECK-NEXT: argument 4 (memref<?xi4, strided<[?], offset: ?>>) differs in 1 of 6 values
// CHECK-NEXT: [1]: Vulkan 3, CPU 6
// CHECK-NEXT: argument 5 (memref<2xi32>) differs in 1 of 2 values
// CHECK-NEXT: [1]: Vulkan {{[0-9]+}}, CPU -2

// input 0: 1.5
// input 1: 0 0 1 2
// input 2: 4
// input 3: -100000000000000000000000
// input 4: 0 1 2 3 4 5
// dynamic 4: 1 3 2
// ints: 0 1000000

// The inputs follow from the seed.
// RUN: not spirvify check %s --target full --seed 0 | cmp - %t.0
// RUN: not spirvify check %s --target full --seed 1 > %t.1 && not cmp %t.0 %t.1

spirv.module Logical GLSL450 {
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    spirv.Return
  }
}

!view = memref<?xi4, strided<[?], offset: ?>>

func.func @reference(%a: memref<2xf8E4M3FN>, %b: memref<2xcomplex<f64>>, %c: memref<2xvector<3xbf16>>,
                     %d: memref<2xi128>, %e: !view, %f: memref<2xi32>) {
  %i = arith.constant 1 : index
  %a0 = memref.load %a[%i] : memref<2xf8E4M3FN>
  %a1 = arith.addf %a0, %a0 : f8E4M3FN
  memref.store %a1, %a[%i] : memref<2xf8E4M3FN>
  %b0 = memref.load %b[%i] : memref<2xcomplex<f64>>
  %b1 = complex.mul %b0, %b0 : complex<f64>
  memref.store %b1, %b[%i] : memref<2xcomplex<f64>>
  %c0 = memref.load %c[%i] : memref<2xvector<3xbf16>>
  %c1 = math.sqrt %c0 : vector<3xbf16>
  memref.store %c1, %c[%i] : memref<2xvector<3xbf16>>
  %seven = arith.constant 7 : i128
  %d0 = memref.load %d[%i] : memref<2xi128>
  %d1 = arith.divsi %d0, %seven : i128
  memref.store %d1, %d[%i] : memref<2xi128>
  %e0 = memref.load %e[%i] : !view
  %e1 = arith.addi %e0, %e0 : i4
  memref.store %e1, %e[%i] : !view
  %table = arith.constant dense_resource<table> : tensor<2xi32>
  %f1 = tensor.extract %table[%i] : tensor<2xi32>
  memref.store %f1, %f[%i] : memref<2xi32>
  return
}

{-# dialect_resources: { builtin: { table: "0x0400000001000000FEFFFFFF" } } #-}
