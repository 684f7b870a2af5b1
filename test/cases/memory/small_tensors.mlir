// Small tensors: a resource, insert and extract at run-time positions, and an extension of [1, -1] to [1, 65535].
// input 0: 1 2
// expect 1: 1 65535 60 7 -5
gpu.module @kernels {
  func.func @widen(%t: tensor<2xi16>) -> tensor<2xi32> {
    %r = arith.extui %t : tensor<2xi16> to tensor<2xi32>
    return %r : tensor<2xi32>
  }
  gpu.func @main(%at: memref<2xindex>, %o: memref<5xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = memref.load %at[%c0] : memref<2xindex>
    %j = memref.load %at[%c1] : memref<2xindex>
    %one = arith.index_cast %i : index to i16
    %minus_one = arith.constant -1 : i16
    %pair = tensor.from_elements %one, %minus_one : tensor<2xi16>
    %wide = func.call @widen(%pair) : (tensor<2xi16>) -> tensor<2xi32>
    %table = arith.constant dense_resource<tens> : tensor<2x3xi32>
    %seven = arith.constant 7 : i32
    %changed = tensor.insert %seven into %table[%i, %i] : tensor<2x3xi32>
    %five = arith.constant dense<5> : tensor<6xi32>
    %flat = tensor.collapse_shape %changed [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
    %difference = arith.subi %five, %flat : tensor<6xi32>
    %r0 = tensor.extract %wide[%c0] : tensor<2xi32>
    %r1 = tensor.extract %wide[%i] : tensor<2xi32>
    %r2 = tensor.extract %table[%i, %j] : tensor<2x3xi32>
    %r3 = tensor.extract %changed[%i, %c1] : tensor<2x3xi32>
    %r4 = tensor.extract %difference[%c0] : tensor<6xi32>
    %all = vector.from_elements %r0, %r1, %r2, %r3, %r4 : vector<5xi32>
    vector.store %all, %o[%c0] : memref<5xi32>, vector<5xi32>
    gpu.return
  }
}
{-# dialect_resources: {builtin: {tens: "0x040000000A000000140000001E00000028000000320000003C000000"}} #-}
