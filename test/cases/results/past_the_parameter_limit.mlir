// A helper whose vectors split into more parameters than SPIR-V allows.
func.func private @scale(%x: vector<131xi32>, %by: memref<1xi32>, %y: vector<131xi32>) -> vector<131xi32> attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %factor = memref.load %by[%c0] : memref<1xi32>
  %factors = vector.broadcast %factor : i32 to vector<131xi32>
  %scaled = arith.muli %x, %factors : vector<131xi32>
  %sum = arith.addi %scaled, %y : vector<131xi32>
  return %sum : vector<131xi32>
}
func.func @main(%a: memref<2x131xi32>, %k: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %local = memref.alloca() : memref<1xi32>
  memref.copy %k, %local : memref<1xi32> to memref<1xi32>
  %x = vector.load %a[%c0, %c0] : memref<2x131xi32>, vector<131xi32>
  %y = vector.load %a[%c1, %c0] : memref<2x131xi32>, vector<131xi32>
  %r = func.call @scale(%x, %local, %y) : (vector<131xi32>, memref<1xi32>, vector<131xi32>) -> vector<131xi32>
  vector.store %r, %a[%c0, %c0] : memref<2x131xi32>, vector<131xi32>
  return
}
