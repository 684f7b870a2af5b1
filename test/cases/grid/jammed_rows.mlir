// Rows that share their inner loops, beside a loop and a branch that differ from row to row.
// points: 4
// ints: -50 50
func.func @main(%a: memref<10x7xi32>, %b: memref<7x19xi32>, %c: memref<10x19xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i32
  scf.forall (%i, %j) in (10, 19) {
    %dot = scf.for %k = %c0 to %c7 step %c1 iter_args(%sum = %zero) -> i32 {
      %x = memref.load %a[%i, %k] : memref<10x7xi32>
      %y = memref.load %b[%k, %j] : memref<7x19xi32>
      %product = arith.muli %x, %y : i32
      %next = arith.addi %sum, %product : i32
      scf.yield %next : i32
    }
    %ordered = scf.parallel (%k) = (%c0) to (%c7) step (%c1) init (%dot) -> i32 {
      %y = memref.load %b[%k, %j] : memref<7x19xi32>
      scf.reduce(%y : i32) {
      ^bb0(%l: i32, %r: i32):
        %less = arith.subi %r, %l : i32
        scf.reduce.return %less : i32
      }
    }
    scf.for %round = %c0 to %i step %c1 {
      %old = memref.load %c[%i, %j] : memref<10x19xi32>
      %new = arith.addi %old, %ordered : i32
      %is_positive = arith.cmpi sgt, %new, %zero : i32
      scf.if %is_positive {
        memref.store %new, %c[%i, %j] : memref<10x19xi32>
      }
    }
  }
  return
}
