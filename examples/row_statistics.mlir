// The mean and the variance of each row of a matrix, and the largest variance of all.
//
// SPIR-V for Vulkan has no vector of 8 lanes, no function of two results and no parallel loop.
// They become two vectors of 4, a struct and a structured loop.
//
// tolerance: 1e-4

func.func private @mean_and_variance(%row: vector<8xf32>) -> (f32, f32) {
  %count = arith.constant 8.0 : f32
  %sum = vector.reduction <add>, %row : vector<8xf32> into f32
  %mean = arith.divf %sum, %count : f32
  %means = vector.broadcast %mean : f32 to vector<8xf32>
  %deviations = arith.subf %row, %means : vector<8xf32>
  %squares = arith.mulf %deviations, %deviations : vector<8xf32>
  %total = vector.reduction <add>, %squares : vector<8xf32> into f32
  %variance = arith.divf %total, %count : f32
  return %mean, %variance : f32, f32
}

func.func @main(%matrix: memref<64x8xf32>, %means: memref<64xf32>, %variances: memref<64xf32>, %largest: memref<1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 64 : index
  %zero = arith.constant 0.0 : f32
  %most = scf.parallel (%i) = (%c0) to (%rows) step (%c1) init (%zero) -> f32 {
    %row = vector.load %matrix[%i, %c0] : memref<64x8xf32>, vector<8xf32>
    %mean, %variance = func.call @mean_and_variance(%row) : (vector<8xf32>) -> (f32, f32)
    memref.store %mean, %means[%i] : memref<64xf32>
    memref.store %variance, %variances[%i] : memref<64xf32>
    scf.reduce(%variance : f32) {
    ^bb0(%a: f32, %b: f32):
      %larger = arith.maxnumf %a, %b : f32
      scf.reduce.return %larger : f32
    }
  }
  memref.store %most, %largest[%c0] : memref<1xf32>
  return
}
