// A counter with wide atomics cannot be a scratch buffer on these targets.
func.func @main(%total: memref<i64>) {
  %counter = memref.alloca() : memref<i64>
  memref.copy %total, %counter : memref<i64> to memref<i64>
  scf.forall (%i) in (9) {
    %term = arith.index_cast %i : index to i64
    %old = memref.atomic_rmw addi %term, %counter[] : (i64, memref<i64>) -> i64
  }
  memref.copy %counter, %total : memref<i64> to memref<i64>
  return
}
