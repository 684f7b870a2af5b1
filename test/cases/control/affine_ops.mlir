// The affine dialect on negative and positive values: apply, if, parallel, linearize and delinearize.
// ints: -50 50
func.func @main(%a: memref<4x6xi32>, %o: memref<4x6x6xindex>, %p: memref<3xi32>) {
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  affine.for %i = 0 to 4 {
    affine.for %j = max affine_map<(i) -> (i - 2, 0)>(%i) to 6 {
      %raw = affine.load %a[%i, 5 - %j] : memref<4x6xi32>
      %x = arith.index_cast %raw : i32 to index
      %r0 = affine.apply affine_map<(x) -> (x floordiv 7 + (x mod 5) * 100 + (x ceildiv 4) * 1000)>(%x)
      %r1 = affine.max affine_map<(x, j) -> (x, j * 3, -7)>(%x, %j)
      %r2 = affine.if affine_set<(i, j) : (j - i >= 0, (i + j) mod 2 == 0)>(%i, %j) -> index {
        affine.yield %x : index
      } else {
        affine.yield %c9 : index
      }
      %point:3 = affine.delinearize_index %x into (3, 4) : index, index, index
      %r5 = affine.linearize_index [%point#2, %i, %j] by (%c4, 6) : index
      %all = vector.from_elements %r0, %r1, %r2, %point#0, %point#1, %r5 : vector<6xindex>
      affine.vector_store %all, %o[%i, %j, 0] : memref<4x6x6xindex>, vector<6xindex>
    }
  }
  %r:3 = affine.parallel (%i, %j) = (1, 0) to (4, min(6, 5)) step (1, 2) reduce ("addi", "muli", "andi") -> (i32, i32, i32) {
    %x = affine.load %a[%i, %j] : memref<4x6xi32>
    affine.yield %x, %x, %x : i32, i32, i32
  }
  affine.store %r#0, %p[0] : memref<3xi32>
  affine.store %r#1, %p[1] : memref<3xi32>
  affine.store %r#2, %p[2] : memref<3xi32>
  return
}
