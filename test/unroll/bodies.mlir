// RUN: mlir-opt --unroll-vectors-for-spirv --split-input-file --verify-diagnostics %s | FileCheck %s

// The input's unused op stays, and the half that only the slice left out goes.
// CHECK-LABEL: @unused
// CHECK-NEXT: math.absi %arg0
// CHECK-NEXT: math.absi %arg1
// CHECK-NEXT: %[[SQUARE:.*]] = arith.muli %arg1, %arg1
// CHECK-NEXT: return %[[SQUARE]]
func.func @unused(%v: vector<8xi32>) -> vector<4xi32> {
  %unused = math.absi %v : vector<8xi32>
  %square = arith.muli %v, %v : vector<8xi32>
  %half = vector.extract_strided_slice %square {offsets = [4], sizes = [4], strides = [1]} : vector<8xi32> to vector<4xi32>
  return %half : vector<4xi32>
}

// CHECK-LABEL: @loop
// CHECK: %[[START:.*]] = arith.constant dense<1.{{.*}}> : vector<7xf32>
// CHECK-NEXT: scf.for {{.*}} iter_args(%[[CARRIED:.*]] = %[[START]])
// CHECK-COUNT-2: vector.extract_strided_slice %[[CARRIED]]
// CHECK-NEXT: math.exp %{{.*}} : vector<4xf32>
// CHECK-NEXT: math.exp %{{.*}} : vector<3xf32>
// CHECK-NEXT: vector.insert_strided_slice
// CHECK-NEXT: vector.insert_strided_slice
// CHECK-NEXT: scf.yield
func.func @loop(%n: index) {
  %start = arith.constant dense<1.0> : vector<7xf32>
  %last = scf.for %i = %n to %n step %n iter_args(%v = %start) -> vector<7xf32> {
    %next = math.exp %v : vector<7xf32>
    scf.yield %next : vector<7xf32>
  }
  return
}

// A use that is written before its definition needs no whole vector.
// CHECK-LABEL: @backwards
// CHECK-NOT: vector<8xi32>
func.func @backwards(%v: vector<8xi32>) -> vector<8xi32> {
  cf.br ^define
^use:
  %b = arith.muli %a, %a : vector<8xi32>
  return %b : vector<8xi32>
^define:
  %a = arith.addi %v, %v : vector<8xi32>
  cf.br ^use
}

// CHECK-LABEL: @left_alone
// CHECK-NEXT: arith.addi %arg0, %arg0 : vector<[8]xi32>
// CHECK-NEXT: vector.transfer_read {{.*}} : tensor<8xi32>, vector<8xi32>
// CHECK-NEXT: vector.load {{.*}} : memref<8xi4>, vector<8xi4>
func.func @left_alone(%scalable: vector<[8]xi32>, %t: tensor<8xi32>, %m: memref<8xi4>, %i: index, %pad: i32) {
  %a = arith.addi %scalable, %scalable : vector<[8]xi32>
  %b = vector.transfer_read %t[%i], %pad : tensor<8xi32>, vector<8xi32>
  %c = vector.load %m[%i] : memref<8xi4>, vector<8xi4>
  return
}

// -----

func.func @too_large(%x: f32) {
  // expected-error @+1 {{cannot unroll 'vector.broadcast': a vector or tensor has 1 to 65536 elements}}
  %v = vector.broadcast %x : f32 to vector<1024x1024xf32>
  return
}
