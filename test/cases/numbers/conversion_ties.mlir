// Conversions round to nearest even and keep subnormals, whatever the driver's own do.
// The integers are ties, or lie one beside a tie, which a conversion in two steps would miss.
// input 0: 16777217 16777219 0x80000081 0x80000180 0xffffff7f 0x7fffffc0
// input 1: 5.9604645e-8 8.940697e-8 -2.9802326e-8 1.0014648 65519 65520
// tolerance: 0
func.func @main(%words: memref<6xi32>, %singles: memref<6xf32>, %from_words: memref<6x3xf32>, %halves: memref<6xf16>) {
  affine.for %i = 0 to 6 {
    %word = affine.load %words[%i] : memref<6xi32>
    %wide = arith.extui %word : i32 to i64
    %square = arith.muli %wide, %wide : i64
    %signed = arith.sitofp %word : i32 to f32
    %unsigned = arith.uitofp %word : i32 to f32
    %long = arith.uitofp %square : i64 to f32
    affine.store %signed, %from_words[%i, 0] : memref<6x3xf32>
    affine.store %unsigned, %from_words[%i, 1] : memref<6x3xf32>
    affine.store %long, %from_words[%i, 2] : memref<6x3xf32>

    %single = affine.load %singles[%i] : memref<6xf32>
    %half = arith.truncf %single : f32 to f16
    %back = arith.extf %half : f16 to f32
    affine.store %half, %halves[%i] : memref<6xf16>
    affine.store %back, %singles[%i] : memref<6xf32>
  }
  return
}
