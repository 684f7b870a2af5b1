// A reshape has the shape that its buffer held at the time, though a later dispatch uses it.

// RUN: spirvify check %s
// input 0: 0 1 2 3 4 5 6 7 8 9 10 11
// expect 1: 4 5

func.func @main(%flat: memref<12xi32>, %second_row: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c3, %shape[%c0] : memref<2xindex>
  memref.store %c4, %shape[%c1] : memref<2xindex>
  %rows = memref.reshape %flat(%shape) : (memref<12xi32>, memref<2xindex>) -> memref<?x?xi32>
  memref.store %c2, %shape[%c1] : memref<2xindex>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %x = memref.load %rows[%c1, %i] : memref<?x?xi32>
    memref.store %x, %second_row[%i] : memref<2xi32>
  }
  return
}
