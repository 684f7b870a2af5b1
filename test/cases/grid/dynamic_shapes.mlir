// Dynamic sizes, a strided view and scalar arguments; a temporary of a dynamic size; rows that jamming does not divide.
// dynamic 0: 13 37
// dynamic 1: 3 13 37 80 2
// input 3: 2
// points: 4
// tolerance: 1e-4
!view = memref<?x?xf32, strided<[?, ?], offset: ?>>
func.func @main(%in: memref<?x?xf32>, %out: !view, %scale: f32, %step: index, %flip: i1, %bias: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = memref.dim %in, %c0 : memref<?x?xf32>
  %columns = memref.dim %in, %c1 : memref<?x?xf32>
  %scaled = memref.alloc(%rows, %columns) : memref<?x?xf32>
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) init (%zero) -> f32 {
    %x = memref.load %in[%i, %j] : memref<?x?xf32>
    %y = arith.mulf %x, %scale : f32
    memref.store %y, %scaled[%i, %j] : memref<?x?xf32>
    %size = math.absf %y : f32
    scf.reduce(%size : f32) {
    ^bb0(%l: f32, %r: f32):
      %both = arith.addf %l, %r : f32
      scf.reduce.return %both : f32
    }
  }
  %shift = arith.sitofp %bias : i8 to f32
  %negated = arith.negf %sum : f32
  %factor = arith.select %flip, %negated, %sum : f32
  scf.parallel (%i, %j) = (%c1, %c0) to (%rows, %columns) step (%c1, %step) {
    %above = arith.subi %i, %c1 : index
    %x = memref.load %scaled[%above, %j] : memref<?x?xf32>
    %y = arith.divf %x, %factor : f32
    %z = arith.addf %y, %shift : f32
    memref.store %z, %out[%i, %j] : !view
  }
  memref.dealloc %scaled : memref<?x?xf32>
  return
}
