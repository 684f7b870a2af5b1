// `math` on top of f64 in software. It has few functions, since a driver takes long to inline each.
// targets: base
// floats: -700 700
// special: 0.0 inf -inf nan 1e-310 1e22
// tolerance: 1e-15
func.func @main(%xs: memref<64xf64>, %ys: memref<64xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c1 {
    %x = memref.load %xs[%i] : memref<64xf64>
    %y = memref.load %ys[%i] : memref<64xf64>
    %exp = math.exp %x : f64
    %sin = math.sin %y : f64
    memref.store %exp, %xs[%i] : memref<64xf64>
    memref.store %sin, %ys[%i] : memref<64xf64>
  }
  return
}
