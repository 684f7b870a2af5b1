// scaling_extf and scaling_truncf, whose scales are powers of two. The bytes stand for 2^0, 2^3, 2^-2 and NaN.
// tolerance: 0
// input 0: 1.5 -6 0.5 1
// input 1: 127 130 125 255
// input 2: 2.5 -100 0.4375 3
// expect 3: 1.5 -48 0.125 nan
// expect 4: 2.5 -12 1.75 nan
gpu.module @kernels {
  gpu.func @main(%small: memref<4xf32>, %scales: memref<4xi8>, %large: memref<4xf32>,
                 %extended: memref<4xf32>, %truncated: memref<4xf8E4M3FN>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
    %t = gpu.thread_id x
    %byte = memref.load %scales[%t] : memref<4xi8>
    %scale = arith.bitcast %byte : i8 to f8E8M0FNU
    %x = memref.load %small[%t] : memref<4xf32>
    %nibble = arith.truncf %x : f32 to f4E2M1FN
    %up = arith.scaling_extf %nibble, %scale : f4E2M1FN, f8E8M0FNU to f32
    memref.store %up, %extended[%t] : memref<4xf32>
    %y = memref.load %large[%t] : memref<4xf32>
    %down = arith.scaling_truncf %y, %scale : f32, f8E8M0FNU to f8E4M3FN
    memref.store %down, %truncated[%t] : memref<4xf8E4M3FN>
    gpu.return
  }
}
