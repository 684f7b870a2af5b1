// Once the loop is unrolled its first factor is a constant zero, and the product with infinity is still NaN.
// input 0: inf 2
// expect 0: nan 2
func.func @main(%values: memref<2xf32>) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 2 iter_args(%factor = %zero) -> f32 {
    %x = affine.load %values[%i] : memref<2xf32>
    %product = arith.mulf %factor, %x : f32
    affine.store %product, %values[%i] : memref<2xf32>
    affine.yield %one : f32
  }
  return
}
