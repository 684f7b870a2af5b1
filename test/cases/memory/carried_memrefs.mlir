// Buffers and views swapped by scf.for and scf.while, and chosen by scf.if, among arguments and an alloca.
// ints: 0 9
!row = memref<4xi32, strided<[?], offset: ?>>
func.func @main(%n: memref<1xi32>, %a: memref<3x4xi32>, %b: memref<4x3xi32>, %o: memref<2x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %raw = memref.load %n[%c0] : memref<1xi32>
  %trips = arith.index_cast %raw : i32 to index
  %row = memref.subview %a[1, 0] [1, 4] [1, 1] : memref<3x4xi32> to memref<4xi32, strided<[1], offset: 4>>
  %column = memref.subview %b[0, 2] [4, 1] [1, 1] : memref<4x3xi32> to memref<4xi32, strided<[3], offset: 2>>
  %scratch = memref.alloca() : memref<4xi32>
  memref.copy %row, %scratch : memref<4xi32, strided<[1], offset: 4>> to memref<4xi32>
  %x = memref.cast %row : memref<4xi32, strided<[1], offset: 4>> to !row
  %y = memref.cast %column : memref<4xi32, strided<[3], offset: 2>> to !row
  %z = memref.cast %scratch : memref<4xi32> to !row
  %r:3 = scf.for %t = %c0 to %trips step %c1 iter_args(%from = %x, %to = %y, %spare = %z) -> (!row, !row, !row) {
    scf.for %i = %c0 to %c4 step %c1 {
      %u = memref.load %from[%i] : !row
      %v = memref.load %to[%i] : !row
      %sum = arith.addi %u, %v : i32
      memref.store %sum, %to[%i] : !row
    }
    scf.yield %to, %spare, %from : !row, !row, !row
  }
  %w:2 = scf.while (%t = %c0, %p = %r#0, %q = %r#2) : (index, !row, !row) -> (index, !row) {
    %more = arith.cmpi slt, %t, %c3 : index
    %odd = arith.index_cast %t : index to i1
    %picked = scf.if %odd -> !row {
      scf.yield %p : !row
    } else {
      scf.yield %q : !row
    }
    scf.condition(%more) %t, %picked : index, !row
  } do {
  ^bb0(%t: index, %m: !row):
    %old = memref.atomic_rmw addi %raw, %m[%t] : (i32, !row) -> i32
    %next = arith.addi %t, %c1 : index
    scf.yield %next, %r#1, %m : index, !row, !row
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %u = memref.load %w#1[%i] : !row
    %v = memref.load %z[%i] : !row
    memref.store %u, %o[%c0, %i] : memref<2x4xi32>
    memref.store %v, %o[%c1, %i] : memref<2x4xi32>
  }
  return
}
