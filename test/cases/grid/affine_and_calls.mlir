// affine.parallel with five dimensions over two loops, and with reductions; nests in a callee, in a loop of calls.
// ints: -9 9
memref.global "private" constant @weights : memref<3xi32> = dense<[2, -3, 5]>

func.func private @weigh(%from: memref<2x3x4x5x6xi32>, %to: memref<2x3x4x5x6xi32>) -> i32 {
  %weights = memref.get_global @weights : memref<3xi32>
  affine.parallel (%a, %b) = (0, 0) to (2, 3) {
    %weight_position = affine.apply affine_map<(a, b) -> ((a + b) mod 3)>(%a, %b)
    affine.parallel (%c, %d, %e) = (0, 1, 0) to (4, 5, 6) step (1, 2, 1) {
      %x = affine.load %from[%a, %b, %c, %d - 1, 5 - %e] : memref<2x3x4x5x6xi32>
      %weight = memref.load %weights[%weight_position] : memref<3xi32>
      %y = arith.muli %x, %weight : i32
      affine.store %y, %to[%a, %b, %c, %d, %e] : memref<2x3x4x5x6xi32>
    }
  }
  %r:2 = affine.parallel (%b, %c, %d) = (0, 0, 0) to (3, 4, 5) reduce ("addi", "ori") -> (i32, i32) {
    %x = affine.load %to[1, %b, %c, %d, 2] : memref<2x3x4x5x6xi32>
    affine.yield %x, %x : i32, i32
  }
  %both = arith.xori %r#0, %r#1 : i32
  return %both : i32
}

func.func @main(%x: memref<2x3x4x5x6xi32>, %y: memref<2x3x4x5x6xi32>, %out: memref<2xi32>) {
  affine.for %round = 0 to 2 {
    %there = func.call @weigh(%x, %y) : (memref<2x3x4x5x6xi32>, memref<2x3x4x5x6xi32>) -> i32
    %back = func.call @weigh(%y, %x) : (memref<2x3x4x5x6xi32>, memref<2x3x4x5x6xi32>) -> i32
    %sum = arith.addi %there, %back : i32
    affine.store %sum, %out[%round] : memref<2xi32>
  }
  return
}
