// A body that does not commute keeps the invocations' order: it gives the last value that is not zero.
// The second reduction, in a loop, uses the same workgroup memory again.
// input 0: 0 4 0 0 7 0 0 0 0 9 0
// expect 1: 9
// expect 2: 2420
gpu.module @device {
  gpu.func @main(%in: memref<11xi64>, %last: memref<11xi64>, %sums: memref<11xi64>) kernel
      attributes {known_block_size = array<i32: 11, 1, 1>} {
    %t = gpu.thread_id x
    %x = memref.load %in[%t] : memref<11xi64>
    %r = gpu.all_reduce %x uniform {
    ^bb0(%left: i64, %right: i64):
      %zero = arith.constant 0 : i64
      %is_zero = arith.cmpi eq, %right, %zero : i64
      %chosen = arith.select %is_zero, %left, %right : i64
      gpu.yield %chosen : i64
    } : (i64) -> i64
    memref.store %r, %last[%t] : memref<11xi64>
    %sum = affine.for %round = 0 to 3 iter_args(%own = %x) -> i64 {
      %total = gpu.all_reduce add %own uniform {} : (i64) -> i64
      affine.yield %total : i64
    }
    memref.store %sum, %sums[%t] : memref<11xi64>
    gpu.return
  }
}
