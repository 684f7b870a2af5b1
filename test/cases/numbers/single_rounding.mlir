// An f64 is rounded once on its way to a narrow format: each input is a hair off a tie that an f32
// would land on. A wide integer overflows to infinity. The CPU lowering gets these wrong or fails on them.
// tolerance: 0
// input 0: 257.000000000001 258.999999999999 17.000000000001 18.999999999999
// input 1: 0x100000000000000000000000000000000 -1 0xffffff7fffffffffffffffffffffffff -340282366920938463463374607431768211456
// expect 2: 258 258 17 19
// expect 3: 256 256 18 18
// expect 4: inf -1 3.4028235e38 -inf
gpu.module @kernels {
  gpu.func @main(%xs: memref<4xf64>, %ns: memref<4xi256>, %brain: memref<4xbf16>, %byte: memref<4xf8E4M3FN>,
                 %single: memref<4xf32>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
    %t = gpu.thread_id x
    %x = memref.load %xs[%t] : memref<4xf64>
    %n = memref.load %ns[%t] : memref<4xi256>
    %a = arith.truncf %x : f64 to bf16
    %b = arith.truncf %x : f64 to f8E4M3FN
    %c = arith.sitofp %n : i256 to f32
    memref.store %a, %brain[%t] : memref<4xbf16>
    memref.store %b, %byte[%t] : memref<4xf8E4M3FN>
    memref.store %c, %single[%t] : memref<4xf32>
    gpu.return
  }
}
