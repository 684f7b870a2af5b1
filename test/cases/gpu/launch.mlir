// Two launches with a temporary between them. The first has both kinds of attribution, and a grid from a size.
// dynamic 0: 8
// input 0: 1 2 3 4 5 6 7 8
// input 1: 10
// expect 0: 40 30 20 10 80 70 60 50
!shared = memref<4xi32, #gpu.address_space<workgroup>>
!own = memref<1xi32, #gpu.address_space<private>>
func.func @main(%data: memref<?xi32>, %factor: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %size = memref.dim %data, %c0 : memref<?xi32>
  %groups = arith.divui %size, %c4 : index
  %reversed = memref.alloc(%size) : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%tile: !shared) private(%cell: !own) {
    %start = arith.muli %bx, %sx : index
    %i = arith.addi %start, %tx : index
    %x = memref.load %data[%i] : memref<?xi32>
    memref.store %x, %tile[%tx] : !shared
    gpu.barrier
    %mirror = arith.subi %c3, %tx : index
    %y = memref.load %tile[%mirror] : !shared
    memref.store %y, %cell[%c0] : !own
    %z = memref.load %cell[%c0] : !own
    memref.store %z, %reversed[%i] : memref<?xi32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %size, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %reversed[%bx] : memref<?xi32>
    %y = arith.muli %x, %factor : i32
    memref.store %y, %data[%bx] : memref<?xi32>
    gpu.terminator
  }
  return
}
