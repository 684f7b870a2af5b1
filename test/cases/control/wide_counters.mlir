// Counters of 64 and 128 bits that cross a word, and a switch on 64 bits.
// ints: 1 9
func.func @main(%n: memref<4xi64>, %o: memref<4x3xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %edge = arith.constant 4294967290 : i64
  %three = arith.constant 3 : i64
  %shift = arith.constant 32 : i128
  scf.for %t = %c0 to %c4 step %c1 {
    %k = memref.load %n[%t] : memref<4xi64>
    %span = arith.muli %k, %three : i64
    %end = arith.addi %edge, %span : i64
    %sum = scf.for %i = %edge to %end step %three iter_args(%so_far = %k) -> i64 : i64 {
      %next = arith.addi %so_far, %i : i64
      scf.yield %next : i64
    }
    %wide_end = arith.extui %end : i64 to i128
    %wide_edge = arith.extui %edge : i64 to i128
    %low = arith.shli %wide_edge, %shift : i128
    %high = arith.shli %wide_end, %shift : i128
    %trips = scf.for unsigned %i = %low to %high step %wide_end iter_args(%so_far = %k) -> i64 : i128 {
      %next = arith.addi %so_far, %three : i64
      scf.yield %next : i64
    }
    %picked = scf.execute_region -> i64 {
      cf.switch %end : i64, [default: ^exit(%k : i64), 4294967299: ^exit(%sum : i64), 3: ^exit(%edge : i64)]
    ^exit(%r: i64):
      scf.yield %r : i64
    }
    %all = vector.from_elements %sum, %trips, %picked : vector<3xi64>
    vector.store %all, %o[%t, %c0] : memref<4x3xi64>, vector<3xi64>
  }
  return
}
