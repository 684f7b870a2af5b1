// Built-ins, workgroup memory, a scalar argument and a dynamic size, on OpenCL.

// REQUIRES: opencl
// RUN: spirvify check --target opencl --device= %s
// RUN: spirvify run --target opencl --device= %s 5 zeros:8 --grid 2,1,1 --time 1 -o 1=%t.npy | FileCheck %s
// RUN: tail -c 32 %t.npy | od -An -td4 -w32 | tr -s ' ' | grep -x ' 8 7 6 5 12 11 10 9'
// RUN: not spirvify check --target opencl --device=absent %s | grep "no OpenCL device is named 'absent'"
// CHECK: @main: {{.*}} ms

// grid: 2 1 1
// dynamic 1: 8
// input 0: 5
// expect 1: 8 7 6 5 12 11 10 9

gpu.module @kernels {
  gpu.func @main(%start: i32, %out: memref<?xi32>) workgroup(%tile: memref<4xi32, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c3 = arith.constant 3 : index
    %local = gpu.thread_id x
    %global = gpu.global_id x
    %number = arith.index_cast %global : index to i32
    %value = arith.addi %start, %number : i32
    memref.store %value, %tile[%local] : memref<4xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %mirrored = arith.subi %c3, %local : index
    %other = memref.load %tile[%mirrored] : memref<4xi32, #gpu.address_space<workgroup>>
    memref.store %other, %out[%global] : memref<?xi32>
    gpu.return
  }
}
