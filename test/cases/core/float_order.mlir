// The driver may not fuse or reorder: rounding by a large constant, and a compensated sum.
// tolerance: 0
func.func @main(%a: memref<32xf32>, %o: memref<32xf32>, %p: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %large = arith.constant 12582912.0 : f32
  %zero = arith.constant 0.0 : f32
  %r:2 = scf.for %i = %c0 to %c32 step %c1 iter_args(%sum = %zero, %lost = %zero) -> (f32, f32) {
    %x = memref.load %a[%i] : memref<32xf32>
    %up = arith.addf %x, %large : f32
    %rounded = arith.subf %up, %large : f32
    memref.store %rounded, %o[%i] : memref<32xf32>
    %y = arith.subf %x, %lost : f32
    %next = arith.addf %sum, %y : f32
    %added = arith.subf %next, %sum : f32
    %error = arith.subf %added, %y : f32
    scf.yield %next, %error : f32, f32
  }
  memref.store %r#0, %p[%c0] : memref<2xf32>
  memref.store %r#1, %p[%c1] : memref<2xf32>
  return
}
