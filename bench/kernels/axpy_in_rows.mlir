// axpy in rows: upstream gives each point a workgroup, and a grid has at most 65,535 along one axis.
func.func @main(%x: memref<4194304xf32>, %y: memref<4194304xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 2048 : index
  %a = arith.constant 2.5 : f32
  scf.parallel (%column, %row) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %start = arith.muli %row, %n : index
    %i = arith.addi %start, %column : index
    %from = memref.load %x[%i] : memref<4194304xf32>
    %old = memref.load %y[%i] : memref<4194304xf32>
    %scaled = arith.mulf %a, %from : f32
    %new = arith.addf %scaled, %old : f32
    memref.store %new, %y[%i] : memref<4194304xf32>
  }
  return
}
