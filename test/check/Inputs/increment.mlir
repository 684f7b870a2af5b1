// Adds one to an element in each workgroup. The tests put header lines in front.
gpu.module @kernels {
  gpu.func @main(%a: memref<2x2xi32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %row = gpu.block_id y
    %column = gpu.block_id x
    %one = arith.constant 1 : i32
    %x = memref.load %a[%row, %column] : memref<2x2xi32>
    %y = arith.addi %x, %one : i32
    memref.store %y, %a[%row, %column] : memref<2x2xi32>
    gpu.return
  }
}
