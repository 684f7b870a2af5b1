// vector.mask around a contraction of bytes into words, a multi_reduction and reductions with no start value.
// ints: 1 6
func.func @main(%n: memref<3xindex>, %a: memref<3x5xi8>, %b: memref<5x6xi8>, %o: memref<3x6xi32>, %p: memref<6xi32>, %q: memref<3xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %m = memref.load %n[%c0] : memref<3xindex>
  %l = memref.load %n[%c1] : memref<3xindex>
  %k = memref.load %n[%c2] : memref<3xindex>
  %byte = arith.constant 0 : i8
  %word = arith.constant 0 : i32
  %x = vector.transfer_read %a[%c0, %c0], %byte : memref<3x5xi8>, vector<3x5xi8>
  %y = vector.transfer_read %b[%c0, %c0], %byte : memref<5x6xi8>, vector<5x6xi8>
  %start = vector.transfer_read %o[%c0, %c0], %word : memref<3x6xi32>, vector<3x6xi32>
  %wide_x = arith.extsi %x : vector<3x5xi8> to vector<3x5xi32>
  %wide_y = arith.extsi %y : vector<5x6xi8> to vector<5x6xi32>
  %space = vector.create_mask %c3, %c6, %k : vector<3x6x5xi1>
  %product = vector.mask %space {
    vector.contract {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                     iterator_types = ["parallel", "parallel", "reduction"]} %wide_x, %wide_y, %start : vector<3x5xi32>, vector<5x6xi32> into vector<3x6xi32>
  } : vector<3x6x5xi1> -> vector<3x6xi32>
  vector.transfer_write %product, %o[%c0, %c0] : vector<3x6xi32>, memref<3x6xi32>
  %box = vector.create_mask %m, %l : vector<3x6xi1>
  %old = vector.load %p[%c0] : memref<6xi32>, vector<6xi32>
  %columns = vector.mask %box { vector.multi_reduction <add>, %product, %old [0] : vector<3x6xi32> to vector<6xi32> } : vector<3x6xi1> -> vector<6xi32>
  vector.store %columns, %p[%c0] : memref<6xi32>, vector<6xi32>
  %row = vector.extract %y[1] : vector<6xi8> from vector<5x6xi8>
  %some = vector.create_mask %l : vector<6xi1>
  %least = vector.mask %some { vector.reduction <minsi>, %row : vector<6xi8> into i8 } : vector<6xi1> -> i8
  %most = vector.mask %some { vector.reduction <maxsi>, %row : vector<6xi8> into i8 } : vector<6xi1> -> i8
  %all = vector.mask %some { vector.reduction <mul>, %row : vector<6xi8> into i8 } : vector<6xi1> -> i8
  %three = vector.from_elements %least, %most, %all : vector<3xi8>
  vector.store %three, %q[%c0] : memref<3xi8>, vector<3xi8>
  return
}
