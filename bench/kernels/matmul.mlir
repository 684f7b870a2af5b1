!matrix = memref<384x384xf32>
func.func @main(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 384 : index
  %zero = arith.constant 0.0 : f32
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %dot = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
      %x = memref.load %a[%i, %k] : !matrix
      %y = memref.load %b[%k, %j] : !matrix
      %product = arith.mulf %x, %y : f32
      %next = arith.addf %sum, %product : f32
      scf.yield %next : f32
    }
    memref.store %dot, %c[%i, %j] : !matrix
  }
  return
}
