// 34 numbers are more than the 128 bytes that every device can push, so they come in one more buffer.

// RUN: spirvify check %s
// RUN: spirvify %s --emit-mlir -o - | FileCheck %s --implicit-check-not=PushConstant
// CHECK: spirv.GlobalVariable @push_constants bind(0, 3) {non_writable}
// RUN: spirvify %s -o %t.spv --reflect - | tr -d ' \n' | grep -F '"push_constant_buffer":{"set":0,"binding":3}'

// dynamic 0: 1  1 1 1 1 1 1 2 3  9 9 9 9 9 9 4 1
// dynamic 1: 2  1 1 1 1 1 1 2 3  7 7 7 7 7 7 1 2

!any = memref<?x?x?x?x?x?x?x?xi32, strided<[?, ?, ?, ?, ?, ?, ?, ?], offset: ?>>

func.func @main(%from: !any, %to: !any, %last: memref<index>) {
  %c7 = arith.constant 7 : index
  memref.copy %from, %to : !any to !any
  %size = memref.dim %to, %c7 : !any
  memref.store %size, %last[] : memref<index>
  return
}
