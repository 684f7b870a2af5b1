// What MLIR does not lower to LLVM: transfers on buffers of vectors, atomic multiplication and a masked mixed contraction.
// input 0: 1 2 3 4 5 6
// expect 1: 4 5 6 7 8 9
// input 2: 3 5
// expect 2: -6 -282
gpu.module @kernels {
  gpu.func @main(%a: memref<2xvector<3xf32>>, %o: memref<2xvector<3xf32>>, %cells: memref<2xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %padding = arith.constant dense<[7.0, 8.0, 9.0]> : vector<3xf32>
    %pair = vector.transfer_read %a[%c1], %padding : memref<2xvector<3xf32>>, vector<2x3xf32>
    vector.transfer_write %pair, %o[%c0] : vector<2x3xf32>, memref<2xvector<3xf32>>
    %minus_two = arith.constant -2 : i32
    %three = memref.atomic_rmw muli %minus_two, %cells[%c0] : (i32, memref<2xi32>) -> i32
    %x = arith.constant dense<[100, -128, 6, 9, 9]> : vector<5xi8>
    %byte = arith.trunci %three : i32 to i8
    %y = vector.broadcast %byte : i8 to vector<5xi8>
    %start = arith.constant -216 : i32
    %count = arith.index_cast %three : i32 to index
    %first_three = vector.create_mask %count : vector<5xi1>
    %sum = vector.mask %first_three {
      vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
                       iterator_types = ["reduction"]} %x, %y, %start : vector<5xi8>, vector<5xi8> into i32
    } : vector<5xi1> -> i32
    memref.store %sum, %cells[%c1] : memref<2xi32>
    gpu.return
  }
}
