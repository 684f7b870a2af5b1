func.func @main(%x: memref<4194304xf32>, %y: memref<4194304xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 4194304 : index
  %a = arith.constant 2.5 : f32
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %from = memref.load %x[%i] : memref<4194304xf32>
    %old = memref.load %y[%i] : memref<4194304xf32>
    %scaled = arith.mulf %a, %from : f32
    %new = arith.addf %scaled, %old : f32
    memref.store %new, %y[%i] : memref<4194304xf32>
  }
  return
}
