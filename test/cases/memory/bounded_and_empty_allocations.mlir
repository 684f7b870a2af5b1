// Allocations whose dynamic sizes have a bound, and one of size zero.
// ints: 0 11
func.func @main(%n: memref<6xi32>, %a: memref<10x3xi32>, %o: memref<6x10x3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %empty = memref.alloca() : memref<0x3xi32>
  %none = memref.subview %a[0, 0] [0, 3] [1, 1] : memref<10x3xi32> to memref<0x3xi32, strided<[3, 1]>>
  memref.copy %none, %empty : memref<0x3xi32, strided<[3, 1]>> to memref<0x3xi32>
  scf.for %t = %c0 to %c6 step %c1 {
    %raw = memref.load %n[%t] : memref<6xi32>
    %wanted = arith.index_cast %raw : i32 to index
    %rows = affine.min affine_map<(d0) -> (d0, 10)>(%wanted)
    %columns = arith.remui %t, %c4 : index
    %tile = memref.alloc(%rows, %columns) : memref<?x?xi32>
    %from = memref.subview %a[0, 0] [%rows, %columns] [1, 1] : memref<10x3xi32> to memref<?x?xi32, strided<[3, 1]>>
    %to = memref.subview %o[%t, 0, 0] [1, %rows, %columns] [1, 1, 1] : memref<6x10x3xi32> to memref<?x?xi32, strided<[3, 1], offset: ?>>
    memref.copy %from, %tile : memref<?x?xi32, strided<[3, 1]>> to memref<?x?xi32>
    memref.copy %tile, %to : memref<?x?xi32> to memref<?x?xi32, strided<[3, 1], offset: ?>>
    memref.dealloc %tile : memref<?x?xi32>
  }
  return
}
