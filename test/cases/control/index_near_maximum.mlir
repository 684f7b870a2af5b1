// An index counter whose last step would pass 2^31, which the CPU's 64-bit index takes in its stride.
// ints: 1 40
func.func @main(%n: memref<8xi32>, %o: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %top = arith.constant 2147483647 : index
  %zero = arith.constant 0 : i32
  scf.for %t = %c0 to %c8 step %c1 {
    %raw = memref.load %n[%t] : memref<8xi32>
    %back = arith.index_cast %raw : i32 to index
    %low = arith.subi %top, %back : index
    %sum = scf.for %i = %low to %top step %c7 iter_args(%so_far = %zero) -> i32 {
      %x = arith.index_cast %i : index to i32
      %next = arith.addi %so_far, %x : i32
      scf.yield %next : i32
    }
    memref.store %sum, %o[%t] : memref<8xi32>
  }
  return
}
