// Values of many types pass from sequential code into a nest and past it; bytes of one word go to several invocations.
func.func @main(%wide: memref<2xi128>, %pair: memref<complex<f32>>, %lanes: memref<2x3xf16>, %bytes: memref<201xi8>,
    %half: bf16, %long: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0.0 : f16
  %w = memref.load %wide[%c0] : memref<2xi128>
  %z = memref.load %pair[] : memref<complex<f32>>
  %v = vector.transfer_read %lanes[%c0, %c0], %pad : memref<2x3xf16>, vector<2x3xf16>
  %is_small:2 = scf.execute_region -> (i1, vector<2x3xi1>) {
    %zero = arith.constant 0.0 : bf16
    %zeros = arith.constant dense<0.0> : vector<2x3xf16>
    %one = arith.cmpf olt, %half, %zero : bf16
    %each = arith.cmpf olt, %v, %zeros : vector<2x3xf16>
    scf.yield %one, %each : i1, vector<2x3xi1>
  }
  scf.forall (%i) in (201) {
    %low = arith.trunci %w : i128 to i8
    %other = arith.trunci %long : i64 to i8
    %chosen = arith.select %is_small#0, %low, %other : i8
    %old = memref.load %bytes[%i] : memref<201xi8>
    %new = arith.addi %old, %chosen : i8
    memref.store %new, %bytes[%i] : memref<201xi8>
  }
  memref.store %w, %wide[%c1] : memref<2xi128>
  %conjugate = complex.conj %z : complex<f32>
  memref.store %conjugate, %pair[] : memref<complex<f32>>
  %negated = arith.negf %v : vector<2x3xf16>
  %sizes = arith.select %is_small#1, %negated, %v : vector<2x3xi1>, vector<2x3xf16>
  vector.transfer_write %sizes, %lanes[%c0, %c0] : vector<2x3xf16>, memref<2x3xf16>
  return
}
