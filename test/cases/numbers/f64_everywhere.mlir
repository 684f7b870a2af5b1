// An f64 as an argument, in private and constant memory, in vectors and complex numbers, and through calls,
// loops and branches.
// tolerance: 1e-14
memref.global "private" constant @table : memref<4xf64> = dense<[0.1, -2.5, 1.0e300, 3.0e-300]>

func.func private @split(%v: vector<3xf64>, %scale: f64) -> (vector<3xf64>, f64) {
  %scales = vector.broadcast %scale : f64 to vector<3xf64>
  %scaled = arith.mulf %v, %scales : vector<3xf64>
  %sum = vector.reduction <add>, %v fastmath<reassoc> : vector<3xf64> into f64
  return %scaled, %sum : vector<3xf64>, f64
}

func.func private @halve_until_small(%x: f64) -> f64 {
  %half = arith.constant 0.5 : f64
  %limit = arith.constant 0.01 : f64
  cf.br ^test(%x : f64)
^test(%current: f64):
  %size = math.absf %current : f64
  %is_small = arith.cmpf olt, %size, %limit : f64
  cf.cond_br %is_small, ^done, ^halve
^halve:
  %next = arith.mulf %current, %half : f64
  cf.br ^test(%next : f64)
^done:
  return %current : f64
}

func.func @main(%scale: f64, %rows: memref<4xvector<4xf64>>, %zs: memref<4xcomplex<f64>>, %out: memref<4x4xf64>,
                %words: memref<4x4xi32>, %halves: memref<4xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f64
  %start = arith.constant dense<[1.0, -0.25, 0.3]> : vector<3xf64>
  %table = memref.get_global @table : memref<4xf64>
  %scratch = memref.alloca() : memref<4xf64>
  memref.copy %table, %scratch : memref<4xf64> to memref<4xf64>
  %last = scf.for %i = %c0 to %c4 step %c1 iter_args(%carried = %start) -> vector<3xf64> {
    %row = memref.load %rows[%i] : memref<4xvector<4xf64>>
    %mixed = vector.shuffle %row, %carried [5, 0, 6] : vector<4xf64>, vector<3xf64>
    %scaled, %sum = func.call @split(%mixed, %scale) : (vector<3xf64>, f64) -> (vector<3xf64>, f64)
    %lane = vector.extract %row[%i] : f64 from vector<4xf64>
    %is_positive = arith.cmpf ogt, %lane, %zero : f64
    %chosen = scf.if %is_positive -> f64 {
      %small = func.call @halve_until_small(%lane) : (f64) -> f64
      scf.yield %small : f64
    } else {
      %entry = memref.load %scratch[%i] : memref<4xf64>
      scf.yield %entry : f64
    }
    %changed = vector.insert %chosen, %row[%i] : f64 into vector<4xf64>
    memref.store %changed, %rows[%i] : memref<4xvector<4xf64>>

    %pair = vector.shuffle %row, %row [3, 1] : vector<4xf64>, vector<4xf64>
    %bits = vector.bitcast %pair : vector<2xf64> to vector<4xi32>
    vector.store %bits, %words[%i, %c0] : memref<4x4xi32>, vector<4xi32>

    %z = memref.load %zs[%i] : memref<4xcomplex<f64>>
    %square = complex.mul %z, %z : complex<f64>
    memref.store %square, %zs[%i] : memref<4xcomplex<f64>>

    %half = memref.load %halves[%i] : memref<4xf16>
    %widened = arith.extf %half : f16 to f64
    %total = arith.addf %widened, %sum : f64
    %narrowed = arith.truncf %lane : f64 to f16
    memref.store %narrowed, %halves[%i] : memref<4xf16>
    memref.store %total, %out[%i, %c0] : memref<4x4xf64>
    vector.store %scaled, %out[%i, %c1] : memref<4x4xf64>, vector<3xf64>
    scf.yield %scaled : vector<3xf64>
  }
  return
}
