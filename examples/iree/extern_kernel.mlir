// A kernel of one's own for extern_model.mlir: result[i] = max(a[i], b[i]) squared.
//
// Argument i is binding i, and the three dynamic sizes are the push constants, in order.
gpu.module @kernels {
  gpu.func @larger_squared(%a: memref<?xf32>, %b: memref<?xf32>, %result: memref<?xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %length = memref.dim %result, %c0 : memref<?xf32>
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %length : index
    scf.if %inside {
      %x = memref.load %a[%i] : memref<?xf32>
      %y = memref.load %b[%i] : memref<?xf32>
      %larger = arith.maximumf %x, %y : f32
      %square = arith.mulf %larger, %larger : f32
      memref.store %square, %result[%i] : memref<?xf32>
    }
    gpu.return
  }
}
