// Loop counters that are wider than a word cross from one limb to the next, and narrow ones from -1 to 0.
// ints: 1 5
func.func @main(%steps: memref<i8>, %wide: memref<i128>, %long: memref<i64>, %narrow: memref<i8>) {
  %step8 = memref.load %steps[] : memref<i8>
  %step64 = arith.extui %step8 : i8 to i64
  %step128 = arith.extui %step8 : i8 to i128

  %from128 = arith.constant 18446744073709551600 : i128
  %to128 = arith.constant 18446744073709551630 : i128
  %sum128 = scf.for %i = %from128 to %to128 step %step128 iter_args(%sum = %step128) -> i128 : i128 {
    %next = arith.addi %sum, %i : i128
    scf.yield %next : i128
  }
  memref.store %sum128, %wide[] : memref<i128>

  %from64 = arith.constant -4294967310 : i64
  %to64 = arith.constant -4294967280 : i64
  %sum64 = scf.for %i = %from64 to %to64 step %step64 iter_args(%sum = %step64) -> i64 : i64 {
    %next = arith.addi %sum, %i : i64
    scf.yield %next : i64
  }
  memref.store %sum64, %long[] : memref<i64>

  %from8 = arith.constant -100 : i8
  %to8 = arith.constant 110 : i8
  %sum8 = scf.for %i = %from8 to %to8 step %step8 iter_args(%sum = %step8) -> i8 : i8 {
    %next = arith.addi %sum, %i : i8
    scf.yield %next : i8
  }
  memref.store %sum8, %narrow[] : memref<i8>
  return
}
