// A subnormal f32 is a normal f64, and comes back whole.

// RUN: spirvify check %s

// input 0: 1e-45 -3e-42 1.1754942e-38 -0.0
// expect 0: 1e-45 -3e-42 1.1754942e-38 -0.0
// tolerance: 0
// targets: full
func.func @main(%singles: memref<4xf32>, %doubles: memref<4xf64>) {
  affine.for %i = 0 to 4 {
    %single = affine.load %singles[%i] : memref<4xf32>
    %double = arith.extf %single : f32 to f64
    affine.store %double, %doubles[%i] : memref<4xf64>
  }
  affine.for %i = 0 to 4 {
    %double = affine.load %doubles[%i] : memref<4xf64>
    %single = arith.truncf %double : f64 to f32
    affine.store %single, %singles[%i] : memref<4xf32>
  }
  return
}
