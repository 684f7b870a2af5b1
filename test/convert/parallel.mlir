// One loop for each dimension, and one copy of the body however many reductions there are.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s \
// RUN:   --implicit-check-not=spirv.mlir.loop --implicit-check-not=StorageBuffer\"

// CHECK-COUNT-2: spirv.mlir.loop
// CHECK: %[[X:.*]] = spirv.Load "StorageBuffer"
// CHECK-NEXT: spirv.IAdd %{{.*}}, %[[X]]
// CHECK-NEXT: spirv.GL.SMax %{{.*}}, %[[X]]
func.func @sum_and_maximum(%a: memref<4x5xi32>, %rows: index, %columns: index, %start: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) init (%start, %start) -> (i32, i32) {
    %x = memref.load %a[%i, %j] : memref<4x5xi32>
    scf.reduce(%x, %x : i32, i32) {
    ^bb0(%l: i32, %r: i32):
      %sum = arith.addi %l, %r : i32
      scf.reduce.return %sum : i32
    }, {
    ^bb0(%l: i32, %r: i32):
      %most = arith.maxsi %l, %r : i32
      scf.reduce.return %most : i32
    }
  }
  return %r#0, %r#1 : i32, i32
}
