// One step of a 64-bit hash. A device without Int64 computes it in two words.

func.func @main(%state: memref<i64>) {
  %prime = arith.constant 1099511628211 : i64
  %old = memref.load %state[] : memref<i64>
  %new = arith.muli %old, %prime : i64
  memref.store %new, %state[] : memref<i64>
  return
}
