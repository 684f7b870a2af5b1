// Masks on transfers that transpose and broadcast, a masked outer product, a 2-D gather and poison lanes.
// ints: 0 4
func.func @main(%n: memref<2xindex>, %a: memref<5x6xi32>, %o: memref<4x3x5xi32>, %p: memref<3x5xi32>, %q: memref<2x3xi32>, %r: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %rows = memref.load %n[%c0] : memref<2xindex>
  %columns = memref.load %n[%c1] : memref<2xindex>
  %padding = arith.constant -7 : i32
  %box = vector.create_mask %rows, %columns : vector<5x4xi1>
  %turned = vector.mask %box {
    vector.transfer_read %a[%c1, %c3], %padding {in_bounds = [false, true, false], permutation_map = affine_map<(i, j) -> (j, 0, i)>}
      : memref<5x6xi32>, vector<4x3x5xi32>
  } : vector<5x4xi1> -> vector<4x3x5xi32>
  vector.transfer_write %turned, %o[%c0, %c0, %c0] : vector<4x3x5xi32>, memref<4x3x5xi32>
  %x = vector.load %a[%c0, %c0] : memref<5x6xi32>, vector<3xi32>
  %y = vector.load %a[%c1, %c0] : memref<5x6xi32>, vector<5xi32>
  %start = vector.transfer_read %p[%c0, %c0], %padding : memref<3x5xi32>, vector<3x5xi32>
  %corner = vector.create_mask %columns, %rows : vector<3x5xi1>
  %outer = vector.mask %corner { vector.outerproduct %x, %y, %start : vector<3xi32>, vector<5xi32> } : vector<3x5xi1> -> vector<3x5xi32>
  vector.transfer_write %outer, %p[%c0, %c0] : vector<3x5xi32>, memref<3x5xi32>
  %distances = vector.transfer_read %a[%c2, %c0], %padding : memref<5x6xi32>, vector<2x3xi32>
  %some = vector.constant_mask [2, 2] : vector<2x3xi1>
  %gathered = vector.gather %a[%c3, %c1] [%distances], %some, %distances : memref<5x6xi32>, vector<2x3xi32>, vector<2x3xi1>, vector<2x3xi32> into vector<2x3xi32>
  vector.transfer_write %gathered, %q[%c0, %c0] : vector<2x3xi32>, memref<2x3xi32>
  %holes = vector.shuffle %x, %y [7, -1, 1, -1] : vector<3xi32>, vector<5xi32>
  %defined, %poison = vector.deinterleave %holes : vector<4xi32> -> vector<2xi32>
  vector.store %defined, %r[%c0] : memref<2xi32>, vector<2xi32>
  return
}
