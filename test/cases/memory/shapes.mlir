// Rank-reducing subviews among dimensions of size one, and shapes that are known only at run time.
// ints: 1 2
func.func @main(%n: memref<2xindex>, %a: memref<2x3x4x6xi32>, %o: memref<4x1xi32>, %p: memref<24xi32>, %q: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  %thin = memref.subview %a[1, 2, 0, 5] [1, 1, 4, 1] [1, 1, 1, 1] : memref<2x3x4x6xi32> to memref<1x4xi32, strided<[24, 6], offset: 125>>
  %turned = memref.transpose %thin (i, j) -> (j, i) : memref<1x4xi32, strided<[24, 6], offset: 125>> to memref<4x1xi32, strided<[6, 24], offset: 125>>
  memref.copy %turned, %o : memref<4x1xi32, strided<[6, 24], offset: 125>> to memref<4x1xi32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %thin : memref<1x4xi32, strided<[24, 6], offset: 125>> -> memref<i32>, index, index, index, index, index
  memref.store %strides#0, %q[%c0] : memref<4xindex>
  %grid = memref.reshape %p(%n) : (memref<24xi32>, memref<2xindex>) -> memref<?x?xi32>
  %rows = memref.load %n[%c0] : memref<2xindex>
  %raw = arith.index_cast %rows : index to i32
  %last = arith.subi %rows, %c1 : index
  memref.store %raw, %grid[%last, %c0] : memref<?x?xi32>
  %size = memref.dim %grid, %last : memref<?x?xi32>
  memref.store %size, %q[%c1] : memref<4xindex>
  %any = memref.cast %p : memref<24xi32> to memref<?xi32>
  %count = memref.dim %any, %c0 : memref<?xi32>
  %planes = arith.divui %count, %c12 : index
  %cube = memref.expand_shape %any [[0, 1, 2]] output_shape [%planes, 2, 6] : memref<?xi32> into memref<?x2x6xi32>
  memref.store %raw, %cube[%last, %c1, %c3] : memref<?x2x6xi32>
  %rank = memref.rank %cube : memref<?x2x6xi32>
  memref.store %rank, %q[%c2] : memref<4xindex>
  return
}
