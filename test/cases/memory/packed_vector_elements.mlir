// Where the target lacks 8- and 16-bit storage, these elements are whole words, apart from the pairs of bytes.
func.func @main(%bytes: memref<3xvector<8xi8>>, %halves: memref<3xvector<2x4xf16>>, %pairs: memref<3xvector<2xi8>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %next = arith.addi %i, %c1 : index
    %b = memref.load %bytes[%next] : memref<3xvector<8xi8>>
    %squares = arith.muli %b, %b : vector<8xi8>
    memref.store %squares, %bytes[%i] : memref<3xvector<8xi8>>
    %h = memref.load %halves[%next] : memref<3xvector<2x4xf16>>
    %negated = arith.negf %h : vector<2x4xf16>
    memref.store %negated, %halves[%i] : memref<3xvector<2x4xf16>>
    %p = memref.load %pairs[%next] : memref<3xvector<2xi8>>
    memref.store %p, %pairs[%i] : memref<3xvector<2xi8>>
  }
  return
}
