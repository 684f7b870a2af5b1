// f64 in software has the CPU's bits, also at the ends of the range, where a driver's own f64 may flush to zero.
// The results are stored as integers, so that the sign of a zero counts, and with one pattern for every NaN.
// targets: base
// special: 0.0 -0.0 inf -inf nan 5e-324 -1.5e-323 2.2250738585072014e-308 -1e-310 1.7976931348623157e308 -1e308 1e-160 1e-40 0.5 2.5
func.func @main(%xs: memref<2048xf64>, %ys: memref<2048xf64>, %zs: memref<2048xf64>, %out: memref<2048x12xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 2048 : index
  %any_nan = arith.constant dense<-1> : vector<12xi64>
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    %x = memref.load %xs[%i] : memref<2048xf64>
    %y = memref.load %ys[%i] : memref<2048xf64>
    %z = memref.load %zs[%i] : memref<2048xf64>
    %sum = arith.addf %x, %y : f64
    %difference = arith.subf %x, %y : f64
    %product = arith.mulf %x, %y : f64
    %quotient = arith.divf %x, %y : f64
    %root = math.sqrt %x : f64
    %fused = math.fma %x, %y, %z : f64
    %floor = math.floor %x : f64
    %ceil = math.ceil %x : f64
    %even = math.roundeven %x : f64
    %least = arith.minimumf %x, %y : f64
    %single = arith.truncf %product : f64 to f32
    %widened = arith.extf %single : f32 to f64
    %is_less = arith.cmpf ult, %x, %y : f64
    %less = arith.uitofp %is_less : i1 to f64
    %all = vector.from_elements %sum, %difference, %product, %quotient, %root, %fused, %floor, %ceil,
        %even, %least, %widened, %less : vector<12xf64>
    %is_nan = arith.cmpf uno, %all, %all : vector<12xf64>
    %bits = arith.bitcast %all : vector<12xf64> to vector<12xi64>
    %stored = arith.select %is_nan, %any_nan, %bits : vector<12xi1>, vector<12xi64>
    vector.store %stored, %out[%i, %c0] : memref<2048x12xi64>, vector<12xi64>
    scf.reduce
  }
  return
}
