// One push constant beside a buffer of one i32, whose types must not be the same.
// dynamic 0: 5
func.func @main(%sized: memref<?xf32>, %out: memref<i32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %sized, %c0 : memref<?xf32>
  %number = arith.index_cast %size : index to i32
  memref.store %number, %out[] : memref<i32>
  return
}
