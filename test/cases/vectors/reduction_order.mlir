// A float sum keeps the CPU's order, so that cancellation gives the CPU's result; a vector of rank 0 is its scalar.
// tolerance: 0
// input 0: 1e8 1 1 1 -1e8 1 1 1.5
// expect 1: 3.5 2.25
func.func private @square(%v: vector<f32>) -> vector<f32> {
  %r = arith.mulf %v, %v : vector<f32>
  return %r : vector<f32>
}
func.func @main(%a: memref<8xf32>, %o: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %x = vector.load %a[%c0] : memref<8xf32>, vector<8xf32>
  %sum = vector.reduction <add>, %x : vector<8xf32> into f32
  memref.store %sum, %o[%c0] : memref<2xf32>
  %last = vector.load %a[%c7] : memref<8xf32>, vector<f32>
  %square = func.call @square(%last) : (vector<f32>) -> vector<f32>
  vector.store %square, %o[%c1] : memref<2xf32>, vector<f32>
  return
}
