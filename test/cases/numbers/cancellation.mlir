// x * 0 and x - x are NaN where x is not finite, and the product's zero has a sign.
// input 0: nan inf -3 2
// expect 1: nan nan nan nan nan nan -0 0 0 0 -0 0
func.func @main(%xs: memref<4xf32>, %out: memref<4x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  scf.for %i = %c0 to %c4 step %c1 {
    %x = memref.load %xs[%i] : memref<4xf32>
    %right = arith.mulf %x, %zero : f32
    %left = arith.mulf %minus_zero, %x : f32
    %difference = arith.subf %x, %x : f32
    %all = vector.from_elements %right, %left, %difference : vector<3xf32>
    vector.store %all, %out[%i, %c0] : memref<4x3xf32>, vector<3xf32>
  }
  return
}
