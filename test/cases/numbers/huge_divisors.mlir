// A divisor whose reciprocal is subnormal still gives the quotient, in f32, f16 and complex<f32>.
// input 0: 2.5e38 -1e30 3.4e38
// input 1: 1.25e38 2e38 -3.4e38
// input 2: 60000 -3 65504
// input 3: 30000 49152 65504
// expect 2: 2 -6.103515625e-05 1
func.func @main(%a: memref<3xf32>, %b: memref<3xf32>, %c: memref<3xf16>, %d: memref<3xf16>, %sizes: memref<3xf32>) {
  affine.for %i = 0 to 3 {
    %x = affine.load %a[%i] : memref<3xf32>
    %y = affine.load %b[%i] : memref<3xf32>
    %single = arith.divf %x, %y : f32
    affine.store %single, %a[%i] : memref<3xf32>

    %z = complex.create %x, %y : complex<f32>
    %size = complex.abs %z : complex<f32>
    affine.store %size, %sizes[%i] : memref<3xf32>

    %u = affine.load %c[%i] : memref<3xf16>
    %v = affine.load %d[%i] : memref<3xf16>
    %half = arith.divf %u, %v : f16
    affine.store %half, %c[%i] : memref<3xf16>
  }
  return
}
