// More points along x and along z than 65,535 workgroups hold, and a range wider than half of `index`.
// points: 1
// input 0: 0
func.func @main(%counts: memref<3x16xi32>) {
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c15 = arith.constant 15 : index
  %c128 = arith.constant 128 : index
  %deep = arith.constant 66000 : index
  %long = arith.constant 8400000 : index
  %sparse = arith.constant 1023 : index
  scf.parallel (%i) = (%c0) to (%long) step (%c1) {
    %low = arith.andi %i, %sparse : index
    %counts_itself = arith.cmpi eq, %low, %c15 : index
    scf.if %counts_itself {
      %old = memref.atomic_rmw addi %one, %counts[%c0, %c0] : (i32, memref<3x16xi32>) -> i32
    }
  }
  scf.parallel (%i, %j, %k) = (%c0, %c0, %c0) to (%deep, %c1, %c128) step (%c1, %c1, %c1) {
    %is_last = arith.cmpi eq, %k, %c15 : index
    scf.if %is_last {
      %bin = arith.andi %i, %c15 : index
      %old = memref.atomic_rmw addi %one, %counts[%c1, %bin] : (i32, memref<3x16xi32>) -> i32
    }
  }
  %zero = memref.load %counts[%c2, %c0] : memref<3x16xi32>
  %unknown = arith.index_cast %zero : i32 to index
  %far = arith.constant 2000000000 : index
  %step = arith.constant 300000001 : index
  %lowest = arith.subi %unknown, %far : index
  scf.parallel (%i) = (%lowest) to (%far) step (%step) {
    %bin = arith.andi %i, %c15 : index
    %old = memref.atomic_rmw addi %one, %counts[%c2, %bin] : (i32, memref<3x16xi32>) -> i32
  }
  return
}
