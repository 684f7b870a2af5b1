// DEFINE: %{needs} = spirvify requirements %s --target

// RUN: %{needs} vulkan1.1 | FileCheck %s --check-prefix=PLAIN
// PLAIN: minimum 1.0
// PLAIN-NEXT: maximum 1.6
// PLAIN-NEXT: capabilities:
// PLAIN-NEXT: Shader:
// PLAIN-NEXT: extensions:
// PLAIN-NEXT: SPV_KHR_storage_buffer_storage_class:
// PLAIN-NEXT: emulated:
// PLAIN-NEXT: i64 is held in 2 x i32, for lack of Int64; from arith.constant at "{{.*}}choice.mlir":[[#]]:
// PLAIN-NEXT: i8 in StorageBuffer memory is kept in plain integers; from memref.load
// PLAIN-NEXT: i8 is held in 1 x i32, for lack of Int8; from memref.load
// PLAIN-NEXT: ops:
// PLAIN: spirv.UMulExtended: 1.0 to 1.6; from arith.muli

// A capability brings its extension.
// RUN: %{needs} vulkan1.1+Int64+Int8+StorageBuffer8BitAccess | FileCheck %s --check-prefix=NATIVE
// RUN: %{needs} device | FileCheck %s --check-prefix=NATIVE
// NATIVE: Int64: spirv.Constant, from arith.constant
// NATIVE: StorageBuffer8BitAccess:
// NATIVE: SPV_KHR_8bit_storage:
// NATIVE: emulated: none

// RUN: %{needs} full-Int64 | FileCheck %s --check-prefix=FEWER
// FEWER: emulated:
// FEWER-NEXT: for lack of Int64
// FEWER-NEXT: ops:

// RUN: spirvify check %s --target device --target full-Int8

// RUN: not %{needs} full+Int65 2>&1 | grep "'Int65' is neither a capability nor an extension"
// RUN: not %{needs} full-GroupNonUniform 2>&1 | grep "GroupNonUniform cannot be removed, since the rest"
// RUN: not %{needs} metal 2>&1 | grep "no target is named 'metal'"

// The pass reports on a converted copy, and leaves its input as it was.
// RUN: mlir-opt --print-spirv-requirements %s | FileCheck %s --check-prefixes=PLAIN,SAME
// SAME: func.func @main
// SAME-NOT: spirv

func.func @main(%bytes: memref<2xi8>, %out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %factor = arith.constant 0x123456789abcdef : i64
  %c32 = arith.constant 32 : i64
  %byte = memref.load %bytes[%c0] : memref<2xi8>
  %wide = arith.extui %byte : i8 to i64
  %product = arith.muli %wide, %factor : i64
  %high = arith.shrui %product, %c32 : i64
  %word = arith.trunci %high : i64 to i32
  memref.store %word, %out[%c0] : memref<2xi32>
  return
}
