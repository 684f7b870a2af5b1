// Each round allocates a new buffer while the two before it are still read, in scf.for and in a cf loop.
func.func private @mix(%older: memref<4xi32>, %old: memref<4xi32>) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %new = memref.alloc() : memref<4xi32>
  scf.for %i = %c0 to %c4 step %c1 {
    %mirror = arith.subi %c3, %i : index
    %x = memref.load %older[%mirror] : memref<4xi32>
    %y = memref.load %old[%mirror] : memref<4xi32>
    %square = arith.muli %y, %y : i32
    %sum = arith.addi %x, %square : i32
    memref.store %sum, %new[%i] : memref<4xi32>
  }
  return %new : memref<4xi32>
}
func.func @main(%a: memref<4xi32>, %b: memref<4xi32>, %o: memref<4xi32>, %p: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %r:2 = scf.for %t = %c0 to %c7 step %c1 iter_args(%older = %a, %old = %b) -> (memref<4xi32>, memref<4xi32>) {
    %new = func.call @mix(%older, %old) : (memref<4xi32>, memref<4xi32>) -> memref<4xi32>
    scf.yield %old, %new : memref<4xi32>, memref<4xi32>
  }
  cf.br ^head(%c0, %r#0, %r#1 : index, memref<4xi32>, memref<4xi32>)
^head(%t: index, %older: memref<4xi32>, %old: memref<4xi32>):
  %new = func.call @mix(%older, %old) : (memref<4xi32>, memref<4xi32>) -> memref<4xi32>
  %next = arith.addi %t, %c1 : index
  %more = arith.cmpi slt, %next, %c5 : index
  cf.cond_br %more, ^head(%next, %old, %new : index, memref<4xi32>, memref<4xi32>), ^exit
^exit:
  memref.copy %r#1, %o : memref<4xi32> to memref<4xi32>
  memref.copy %new, %p : memref<4xi32> to memref<4xi32>
  return
}
