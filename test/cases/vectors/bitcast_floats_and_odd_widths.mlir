// Bitcasts between floats of different widths, and between widths that do not divide each other.
func.func @main(%a: memref<6xi32>, %h: memref<12xf16>, %o: memref<6xi32>, %p: memref<8xi32>, %q: memref<3xi64>) {
  %c0 = arith.constant 0 : index
  %halves = vector.load %h[%c0] : memref<12xf16>, vector<12xf16>
  %singles = vector.bitcast %halves : vector<12xf16> to vector<6xf32>
  %words = arith.bitcast %singles : vector<6xf32> to vector<6xi32>
  vector.store %words, %o[%c0] : memref<6xi32>, vector<6xi32>
  %x = vector.load %a[%c0] : memref<6xi32>, vector<6xi32>
  %thirds = vector.bitcast %x : vector<6xi32> to vector<8xi24>
  %wide = arith.extsi %thirds : vector<8xi24> to vector<8xi32>
  vector.store %wide, %p[%c0] : memref<8xi32>, vector<8xi32>
  %longs = vector.bitcast %halves : vector<12xf16> to vector<3xi64>
  vector.store %longs, %q[%c0] : memref<3xi64>, vector<3xi64>
  return
}
