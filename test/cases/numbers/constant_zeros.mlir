// Arithmetic with a constant zero, and x / x, which a driver may simplify as if there were no NaN, infinity or -0.
// input 0: -0 0 -3 inf nan
// expect 1: 0 -0 0 -0 0 0 nan nan nan
// expect 1: 0 0 0 0 0 -0 nan nan nan
// expect 1: -3 -3 -3 -3 3 3 -0 -inf 1
// expect 1: inf inf inf inf -inf -inf 0 inf nan
// expect 1: nan nan nan nan nan nan nan nan nan
// The signs of the first six results of each zero:
// expect 2: 1 -1 1 -1 1 1  1 1 1 1 1 -1  _ _ _ _ _ _  _ _ _ _ _ _  _ _ _ _ _ _
func.func @main(%xs: memref<5xf32>, %out: memref<5x9xf32>, %signs: memref<5x6xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %ones = arith.constant dense<1.0> : vector<6xf32>
  scf.for %i = %c0 to %c5 step %c1 {
    %x = memref.load %xs[%i] : memref<5xf32>
    %r0 = arith.addf %x, %zero : f32
    %r1 = arith.addf %minus_zero, %x : f32
    %r2 = arith.subf %x, %minus_zero : f32
    %r3 = arith.subf %x, %zero : f32
    %r4 = arith.subf %zero, %x : f32
    %r5 = arith.subf %minus_zero, %x : f32
    %r6 = arith.divf %zero, %x : f32
    %r7 = arith.divf %x, %zero : f32
    %r8 = arith.divf %x, %x : f32
    %all = vector.from_elements %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8 : vector<9xf32>
    vector.store %all, %out[%i, %c0] : memref<5x9xf32>, vector<9xf32>
    %sums = vector.from_elements %r0, %r1, %r2, %r3, %r4, %r5 : vector<6xf32>
    %units = math.copysign %ones, %sums : vector<6xf32>
    %is_number = arith.cmpf ord, %x, %x : f32
    scf.if %is_number {
      vector.store %units, %signs[%i, %c0] : memref<5x6xf32>, vector<6xf32>
    }
  }
  return
}
