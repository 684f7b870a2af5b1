// Globals that change, with and without an initial value, shared by a kernel and its helper.
memref.global "private" @state : memref<3xi64> = dense<[5, -7000000000, 11]>
memref.global "private" @scales : memref<2xf16> = dense<[0.5, -3.0]>
memref.global "private" @last : memref<i32> = uninitialized
func.func private @advance(%k: index) -> i64 attributes {no_inline} {
  %state = memref.get_global @state : memref<3xi64>
  %last = memref.get_global @last : memref<i32>
  %step = memref.load %last[] : memref<i32>
  %wide = arith.extsi %step : i32 to i64
  %old = memref.atomic_rmw addi %wide, %state[%k] : (i64, memref<3xi64>) -> i64
  return %old : i64
}
func.func @main(%a: memref<8xi32>, %o: memref<8xi64>, %p: memref<2xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %last = memref.get_global @last : memref<i32>
  scf.for %i = %c0 to %c8 step %c1 {
    %x = memref.load %a[%i] : memref<8xi32>
    memref.store %x, %last[] : memref<i32>
    %k = arith.remui %i, %c3 : index
    %old = func.call @advance(%k) : (index) -> i64
    memref.store %old, %o[%i] : memref<8xi64>
  }
  %scales = memref.get_global @scales : memref<2xf16>
  memref.copy %scales, %p : memref<2xf16> to memref<2xf16>
  return
}
