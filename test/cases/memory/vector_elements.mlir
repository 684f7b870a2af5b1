// Buffers of vectors of legal and other shapes, and vector.type_cast.
func.func @main(%a: memref<2xvector<2x5xi16>>, %b: memref<2xvector<3xf32>>, %o: memref<2xvector<2x5xi16>>,
                %p: memref<2xvector<3xf32>>, %q: memref<2x4xi32>, %r: memref<2xvector<4xi8>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = memref.load %a[%c1] : memref<2xvector<2x5xi16>>
  %square = arith.muli %x, %x : vector<2x5xi16>
  %tile = memref.alloca() : memref<vector<2x5xi16>>
  memref.store %square, %tile[] : memref<vector<2x5xi16>>
  %rows = vector.type_cast %tile : memref<vector<2x5xi16>> to memref<2xvector<5xi16>>
  %row = memref.load %rows[%c1] : memref<2xvector<5xi16>>
  memref.store %row, %rows[%c0] : memref<2xvector<5xi16>>
  %doubled = memref.load %tile[] : memref<vector<2x5xi16>>
  memref.store %doubled, %o[%c0] : memref<2xvector<2x5xi16>>
  memref.copy %b, %p : memref<2xvector<3xf32>> to memref<2xvector<3xf32>>
  %local = memref.alloca() {alignment = 64} : memref<2x4xi32>
  memref.copy %q, %local : memref<2x4xi32> to memref<2x4xi32>
  %whole = vector.type_cast %local : memref<2x4xi32> to memref<vector<2x4xi32>>
  %y = memref.load %whole[] : memref<vector<2x4xi32>>
  %bytes = arith.trunci %y : vector<2x4xi32> to vector<2x4xi8>
  %second = vector.extract %bytes[1] : vector<4xi8> from vector<2x4xi8>
  memref.store %second, %r[%c1] : memref<2xvector<4xi8>>
  return
}
