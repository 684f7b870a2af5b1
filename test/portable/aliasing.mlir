// Arguments may be one buffer, also where a helper reaches them. Scratch and scalars overlap nothing.

// RUN: spirvify %s --emit-mlir -o - | FileCheck %s
// RUN: spirvify check %s
// CHECK-DAG: spirv.GlobalVariable @binding_0 bind(0, 0) {aliased}
// CHECK-DAG: spirv.GlobalVariable @main_arg_0 bind(0, 1) {aliased}
// CHECK-DAG: spirv.GlobalVariable @main_arg_1 bind(0, 2) :
// CHECK-DAG: spirv.GlobalVariable @main_arg_2 bind(0, 3) :

func.func private @read(%from: memref<i32>) -> i32 {
  %value = memref.load %from[] : memref<i32>
  return %value : i32
}

func.func @main(%first: memref<i32>, %second: memref<i32>, %scalar: i32) {
  %last = arith.constant 99999 : index
  %scratch = memref.alloc() : memref<100000xi32>
  memref.store %scalar, %second[] : memref<i32>
  %seen = func.call @read(%first) : (memref<i32>) -> i32
  memref.store %seen, %scratch[%last] : memref<100000xi32>
  %again = memref.load %scratch[%last] : memref<100000xi32>
  memref.store %again, %second[] : memref<i32>
  return
}
