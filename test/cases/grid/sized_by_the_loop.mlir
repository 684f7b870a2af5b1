// Only the loop's bounds limit this allocation.
func.func @main(%data: memref<9xi32>) {
  %c0 = arith.constant 0 : index
  scf.forall (%i) = (1) to (9) step (1) {
    %row = memref.alloca(%i) : memref<?xi32>
    %x = memref.load %data[%c0] : memref<9xi32>
    memref.store %x, %row[%c0] : memref<?xi32>
    %y = memref.load %row[%c0] : memref<?xi32>
    memref.store %y, %data[%i] : memref<9xi32>
  }
  return
}
