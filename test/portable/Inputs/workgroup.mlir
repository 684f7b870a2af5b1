gpu.module @kernels {
  gpu.func @main(%x: i32) workgroup(%tile: memref<WORDSxi32, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: SIZE>} {
    %own = gpu.thread_id x
    memref.store %x, %tile[%own] : memref<WORDSxi32, #gpu.address_space<workgroup>>
    gpu.return
  }
}
