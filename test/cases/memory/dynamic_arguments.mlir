// Arguments with dynamic sizes, strides and offsets, handed on to a helper.
// dynamic 0: 3 5
// dynamic 1: 2 5 3 1 7
!strided = memref<?x?xi32, strided<[?, ?], offset: ?>>
func.func private @transpose(%from: memref<?x?xi32>, %to: !strided) attributes {no_inline} {
  %turned = memref.transpose %from (i, j) -> (j, i) : memref<?x?xi32> to memref<?x?xi32, strided<[1, ?]>>
  memref.copy %turned, %to : memref<?x?xi32, strided<[1, ?]>> to !strided
  return
}
func.func @main(%a: memref<?x?xi32>, %b: !strided, %sizes: memref<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  func.call @transpose(%a, %b) : (memref<?x?xi32>, !strided) -> ()
  %flat = memref.collapse_shape %a [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %count = memref.dim %flat, %c0 : memref<?xi32>
  memref.store %count, %sizes[%c0] : memref<2xindex>
  %negated = arith.subi %c0, %count : index
  memref.store %negated, %sizes[%c1] : memref<2xindex>
  return
}
