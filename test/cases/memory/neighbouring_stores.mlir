// 64 invocations store to, and update, neighbouring narrow elements at once.
gpu.module @kernels {
  gpu.func @main(%a: memref<64xi32>, %bits: memref<64xi1>, %bytes: memref<64xi8>, %halves: memref<64xbf16>, %counts: memref<3xi16>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    func.call @element(%t, %a, %bits, %bytes, %halves, %counts) : (index, memref<64xi32>, memref<64xi1>, memref<64xi8>, memref<64xbf16>, memref<3xi16>) -> ()
    gpu.return
  }
  func.func private @element(%t: index, %a: memref<64xi32>, %bits: memref<64xi1>, %bytes: memref<64xi8>, %halves: memref<64xbf16>, %counts: memref<3xi16>) {
    %c3 = arith.constant 3 : index
    %x = memref.load %a[%t] : memref<64xi32>
    %bit = arith.trunci %x : i32 to i1
    %byte = arith.trunci %x : i32 to i8
    %short = arith.trunci %x : i32 to i16
    %half = arith.sitofp %byte : i8 to bf16
    memref.store %bit, %bits[%t] : memref<64xi1>
    memref.store %byte, %bytes[%t] : memref<64xi8>
    memref.store %half, %halves[%t] : memref<64xbf16>
    %k = arith.remui %t, %c3 : index
    %old = memref.atomic_rmw addi %short, %counts[%k] : (i16, memref<3xi16>) -> i16
    return
  }
}
func.func private @element(%t: index, %a: memref<64xi32>, %bits: memref<64xi1>, %bytes: memref<64xi8>, %halves: memref<64xbf16>, %counts: memref<3xi16>) {
  %c3 = arith.constant 3 : index
  %x = memref.load %a[%t] : memref<64xi32>
  %bit = arith.trunci %x : i32 to i1
  %byte = arith.trunci %x : i32 to i8
  %short = arith.trunci %x : i32 to i16
  %half = arith.sitofp %byte : i8 to bf16
  memref.store %bit, %bits[%t] : memref<64xi1>
  memref.store %byte, %bytes[%t] : memref<64xi8>
  memref.store %half, %halves[%t] : memref<64xbf16>
  %k = arith.remui %t, %c3 : index
  %old = memref.atomic_rmw addi %short, %counts[%k] : (i16, memref<3xi16>) -> i16
  return
}
func.func @reference(%a: memref<64xi32>, %bits: memref<64xi1>, %bytes: memref<64xi8>, %halves: memref<64xbf16>, %counts: memref<3xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %t = %c0 to %c64 step %c1 {
    func.call @element(%t, %a, %bits, %bytes, %halves, %counts) : (index, memref<64xi32>, memref<64xi1>, memref<64xi8>, memref<64xbf16>, memref<3xi16>) -> ()
  }
  return
}
