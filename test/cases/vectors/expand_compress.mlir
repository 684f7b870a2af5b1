// expandload and compressstore under data-dependent masks.
func.func @main(%a: memref<6x7xi32>, %o: memref<6x7xi32>, %p: memref<6x9xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %fallback = arith.constant dense<-1> : vector<7xi32>
  scf.for %i = %c0 to %c6 step %c1 {
    %x = vector.load %a[%i, %c0] : memref<6x7xi32>, vector<7xi32>
    %odd = arith.trunci %x : vector<7xi32> to vector<7xi1>
    %spread = vector.expandload %a[%c1, %c0], %odd, %fallback : memref<6x7xi32>, vector<7xi1>, vector<7xi32> into vector<7xi32>
    vector.store %spread, %o[%i, %c0] : memref<6x7xi32>, vector<7xi32>
    vector.compressstore %p[%i, %c2], %odd, %x : memref<6x9xi32>, vector<7xi1>, vector<7xi32>
  }
  return
}
