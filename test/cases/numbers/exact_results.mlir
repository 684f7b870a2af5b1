// Results that a float holds come out exactly, so that converting them to an integer is safe.
// ints: 1 10
// tolerance: 0
func.func @main(%bases: memref<64xi32>, %exponents: memref<64xi32>, %out: memref<64x5xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %seven = arith.constant 7 : i32
  %ten = arith.constant 10.0 : f32
  scf.for %i = %c0 to %c64 step %c1 {
    %base = memref.load %bases[%i] : memref<64xi32>
    %exponent = memref.load %exponents[%i] : memref<64xi32>
    %small = arith.remui %exponent, %seven : i32
    %x = arith.sitofp %base : i32 to f32
    %y = arith.sitofp %small : i32 to f32
    %power = math.powf %x, %y : f32
    %of_two = math.exp2 %x : f32
    %log2 = math.log2 %of_two : f32
    %of_ten = math.powf %ten, %x : f32
    %log10 = math.log10 %of_ten : f32
    %square = arith.mulf %x, %x : f32
    %cube = arith.mulf %square, %x : f32
    %root = math.cbrt %cube : f32
    %all = vector.from_elements %power, %of_two, %log2, %log10, %root : vector<5xf32>
    vector.store %all, %out[%i, %c0] : memref<64x5xf32>, vector<5xf32>
  }
  return
}
