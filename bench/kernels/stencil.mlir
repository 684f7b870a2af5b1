!image = memref<2050x2050xf32>
func.func @main(%in: !image, %out: !image) {
  %c1 = arith.constant 1 : index
  %n = arith.constant 2049 : index
  %fifth = arith.constant 0.2 : f32
  scf.parallel (%i, %j) = (%c1, %c1) to (%n, %n) step (%c1, %c1) {
    %up = arith.subi %i, %c1 : index
    %down = arith.addi %i, %c1 : index
    %left = arith.subi %j, %c1 : index
    %right = arith.addi %j, %c1 : index
    %a = memref.load %in[%i, %j] : !image
    %b = memref.load %in[%up, %j] : !image
    %c = memref.load %in[%down, %j] : !image
    %d = memref.load %in[%i, %left] : !image
    %e = memref.load %in[%i, %right] : !image
    %two = arith.addf %a, %b : f32
    %three = arith.addf %two, %c : f32
    %four = arith.addf %three, %d : f32
    %five = arith.addf %four, %e : f32
    %mean = arith.mulf %five, %fifth : f32
    memref.store %mean, %out[%i, %j] : !image
  }
  return
}
