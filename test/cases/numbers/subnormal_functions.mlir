// Exponentials give subnormals and keep a NaN, and logarithms take subnormals. Each result goes through a
// logarithm, so that a flushed one is far beyond the tolerance.
// input 0: -88 -92.5 -200 nan
// input 1: -127 -149 -140.5 nan
func.func @main(%natural: memref<4xf32>, %binary: memref<4xf32>, %real_parts: memref<4xf32>) {
  %angle = arith.constant 1.0 : f32
  affine.for %i = 0 to 4 {
    %x = affine.load %natural[%i] : memref<4xf32>
    %power = math.exp %x : f32
    %log = math.log %power : f32
    affine.store %log, %natural[%i] : memref<4xf32>

    %y = affine.load %binary[%i] : memref<4xf32>
    %power2 = math.exp2 %y : f32
    %log2 = math.log2 %power2 : f32
    affine.store %log2, %binary[%i] : memref<4xf32>

    %z = complex.create %x, %angle : complex<f32>
    %turned = complex.exp %z : complex<f32>
    %re = complex.re %turned : complex<f32>
    %log10 = math.log10 %re : f32
    affine.store %log10, %real_parts[%i] : memref<4xf32>
  }
  return
}
