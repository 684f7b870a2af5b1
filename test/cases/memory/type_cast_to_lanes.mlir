// vector.type_cast from vectors down to their lanes, as convert-vector-to-scf emits it for a target rank of 0.
func.func @main(%a: memref<2x4xi32>, %o: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = vector.load %a[%c1, %c0] : memref<2x4xi32>, vector<4xi32>
  %rows = memref.alloca() : memref<2xvector<4xi32>>
  memref.store %x, %rows[%c1] : memref<2xvector<4xi32>>
  %lanes = vector.type_cast %rows : memref<2xvector<4xi32>> to memref<2x4xvector<i32>>
  %lane = memref.load %lanes[%c1, %c2] : memref<2x4xvector<i32>>
  vector.store %lane, %o[%c0] : memref<2xi32>, vector<i32>
  %y = vector.load %a[%c0, %c1] : memref<2x4xi32>, vector<3xi32>
  %row = memref.alloca() : memref<vector<3xi32>>
  memref.store %y, %row[] : memref<vector<3xi32>>
  %three = vector.type_cast %row : memref<vector<3xi32>> to memref<3xvector<i32>>
  %last = memref.load %three[%c2] : memref<3xvector<i32>>
  vector.store %last, %o[%c1] : memref<2xi32>, vector<i32>
  return
}
