// The source of the stored files in this folder: out[i, j] = factor * (x[i, j] + x[last - i, j]) + 3.
// It has several dispatches, one of them in a loop, scratch, a scalar, and dynamic sizes and strides.

// dynamic 0: 3 4
// dynamic 2: 1 3 4 5
// ints: -100 100

!rows = memref<?x?xi32>
!strided = memref<?x?xi32, strided<[?, 1], offset: ?>>

func.func @main(%x: !rows, %factor: i32, %out: !strided) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %rows = memref.dim %x, %c0 : !rows
  %columns = memref.dim %x, %c1 : !rows
  %scaled = memref.alloc(%rows, %columns) : !rows
  scf.forall (%i, %j) in (%rows, %columns) {
    %value = memref.load %x[%i, %j] : !rows
    %product = arith.muli %value, %factor : i32
    memref.store %product, %scaled[%i, %j] : !rows
  }
  scf.forall (%i, %j) in (%rows, %columns) {
    %last = arith.subi %rows, %c1 : index
    %mirrored = arith.subi %last, %i : index
    %near = memref.load %scaled[%i, %j] : !rows
    %far = memref.load %scaled[%mirrored, %j] : !rows
    %sum = arith.addi %near, %far : i32
    memref.store %sum, %out[%i, %j] : !strided
  }
  scf.for %round = %c0 to %c3 step %c1 {
    scf.forall (%i, %j) in (%rows, %columns) {
      %value = memref.load %out[%i, %j] : !strided
      %next = arith.addi %value, %one : i32
      memref.store %next, %out[%i, %j] : !strided
    }
  }
  memref.dealloc %scaled : !rows
  return
}
