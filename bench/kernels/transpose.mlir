!matrix = memref<2048x2048xf32>
func.func @main(%in: !matrix, %out: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 2048 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %x = memref.load %in[%j, %i] : !matrix
    memref.store %x, %out[%i, %j] : !matrix
  }
  return
}
