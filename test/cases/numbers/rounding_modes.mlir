// truncf in each rounding mode: a tie of either sign, an exact value, an overflow, an underflow, NaN.
// The columns: even, downward, upward, toward zero, away.
// tolerance: 0
// input 0: 2049 -2049 2050 2050.5 70000 -70000 -1e-10 inf nan
// expect 1: 2048 2048 2050 2048 2050
// expect 1: -2048 -2050 -2048 -2048 -2050
// expect 1: 2050 2050 2050 2050 2050
// expect 1: 2050 2050 2052 2050 2050
// expect 1: inf 65504 inf 65504 inf
// expect 1: -inf -inf -65504 -65504 -inf
// expect 1: -0 -5.9604644775390625e-8 -0 -0 -0
// expect 1: inf inf inf inf inf
// expect 1: nan nan nan nan nan
gpu.module @kernels {
  gpu.func @main(%xs: memref<9xf32>, %out: memref<9x5xf16>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [9, 1, 1]>} {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %x = memref.load %xs[%t] : memref<9xf32>
    %even = arith.truncf %x to_nearest_even : f32 to f16
    %down = arith.truncf %x downward : f32 to f16
    %up = arith.truncf %x upward : f32 to f16
    %zero = arith.truncf %x toward_zero : f32 to f16
    %away = arith.truncf %x to_nearest_away : f32 to f16
    %all = vector.from_elements %even, %down, %up, %zero, %away : vector<5xf16>
    vector.store %all, %out[%t, %c0] : memref<9x5xf16>, vector<5xf16>
    gpu.return
  }
}
