// Scales a matrix with any number of rows into a view that has any offset and distance between rows.
//
// dynamic 0: 3
// dynamic 2: 2 3 7

func.func @main(%from: memref<?x5xf32>, %factor: f32, %to: memref<?x5xf32, strided<[?, 1], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %from, %c0 : memref<?x5xf32>
  scf.forall (%i, %j) in (%rows, 5) {
    %x = memref.load %from[%i, %j] : memref<?x5xf32>
    %y = arith.mulf %x, %factor : f32
    memref.store %y, %to[%i, %j] : memref<?x5xf32, strided<[?, 1], offset: ?>>
  }
  return
}
