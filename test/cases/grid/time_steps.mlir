// Loops that the host repeats: one that needs no state, and inside it one with a counter and a carried value.
// The last loop swaps its buffers, and is unrolled.
!line = memref<50xi32>
func.func private @smooth(%from: !line, %to: !line) {
  affine.parallel (%i) = (1) to (49) {
    %left = affine.load %from[%i - 1] : !line
    %right = affine.load %from[%i + 1] : !line
    %sum = arith.addi %left, %right : i32
    affine.store %sum, %to[%i] : !line
  }
  return
}

func.func @main(%a: !line, %b: !line) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %c70 = arith.constant 70 : index
  scf.for %step = %c0 to %c70 step %c1 {
    func.call @smooth(%a, %b) : (!line, !line) -> ()
    %seed = memref.load %b[%c10] : !line
    %mixed = scf.for %end = %c1 to %c10 step %c3 iter_args(%so_far = %seed) -> i32 {
      %next = scf.parallel (%i) = (%c0) to (%end) step (%c1) init (%so_far) -> i32 {
        %x = memref.load %b[%i] : !line
        %y = arith.addi %x, %so_far : i32
        scf.reduce(%y : i32) {
        ^bb0(%l: i32, %r: i32):
          %both = arith.xori %l, %r : i32
          scf.reduce.return %both : i32
        }
      }
      scf.yield %next : i32
    }
    memref.store %mixed, %b[%c0] : !line
    func.call @smooth(%b, %a) : (!line, !line) -> ()
  }
  %last:2 = scf.for %step = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b) -> (!line, !line) {
    func.call @smooth(%from, %to) : (!line, !line) -> ()
    scf.yield %to, %from : !line, !line
  }
  return
}
