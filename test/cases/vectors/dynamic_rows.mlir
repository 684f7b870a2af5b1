// Run-time positions in the outer dimensions, which the CPU lowering lacks; the reference goes through memory.
// ints: 0 1000
gpu.module @kernels {
  gpu.func @main(%n: memref<2xindex>, %a: memref<3x2x5xindex>, %o: memref<5xindex>, %p: memref<3x2x5xindex>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c5 = arith.constant 5 : index
    %n0 = memref.load %n[%c0] : memref<2xindex>
    %n1 = memref.load %n[%c1] : memref<2xindex>
    %i = arith.remui %n0, %c3 : index
    %j = arith.remui %n1, %c2 : index
    %k = arith.remui %n1, %c5 : index
    %x = vector.load %a[%c0, %c0, %c0] : memref<3x2x5xindex>, vector<3x2x5xindex>
    %row = vector.extract %x[%i, %j] : vector<5xindex> from vector<3x2x5xindex>
    %lane = vector.extract %x[%i, 1, %k] : index from vector<3x2x5xindex>
    %y = vector.insert %row, %x[%j, 0] : vector<5xindex> into vector<3x2x5xindex>
    %z = vector.insert %lane, %y[%j, %j, %k] : index into vector<3x2x5xindex>
    vector.store %row, %o[%c0] : memref<5xindex>, vector<5xindex>
    vector.store %z, %p[%c0, %c0, %c0] : memref<3x2x5xindex>, vector<3x2x5xindex>
    gpu.return
  }
}
func.func @reference(%n: memref<2xindex>, %a: memref<3x2x5xindex>, %o: memref<5xindex>, %p: memref<3x2x5xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %n0 = memref.load %n[%c0] : memref<2xindex>
  %n1 = memref.load %n[%c1] : memref<2xindex>
  %i = arith.remui %n0, %c3 : index
  %j = arith.remui %n1, %c2 : index
  %k = arith.remui %n1, %c5 : index
  memref.copy %a, %p : memref<3x2x5xindex> to memref<3x2x5xindex>
  %row = vector.load %a[%i, %j, %c0] : memref<3x2x5xindex>, vector<5xindex>
  %lane = memref.load %a[%i, %c1, %k] : memref<3x2x5xindex>
  vector.store %row, %o[%c0] : memref<5xindex>, vector<5xindex>
  vector.store %row, %p[%j, %c0, %c0] : memref<3x2x5xindex>, vector<5xindex>
  memref.store %lane, %p[%j, %j, %k] : memref<3x2x5xindex>
  return
}
