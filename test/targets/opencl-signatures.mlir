// The output parses again, although MLIR refuses a vector of 8 inside a SPIR-V type.
// RUN: mlir-opt --convert-to-spirv %s | mlir-opt | FileCheck %s

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Vector16], []>, #spirv.resource_limits<>>} {
  // CHECK: @pair(%arg0: vector<8xf32>, %arg1: i32) -> !spirv.struct<(!spirv.array<2 x vector<4xf32>>, i32)>
  func.func @pair(%v: vector<8xf32>, %n: i32) -> (vector<8xf32>, i32) {
    return %v, %n : vector<8xf32>, i32
  }

  // CHECK: @tail({{.*}}) -> !spirv.struct<(!spirv.ptr<f32, CrossWorkgroup>, i32)>
  // CHECK: %[[POINTER:.*]] = spirv.Bitcast %arg0
  // CHECK: spirv.CompositeConstruct %[[POINTER]], %arg1
  func.func @tail(%all: memref<8xf32>, %start: index) -> memref<2xf32, strided<[1], offset: ?>> {
    %view = memref.subview %all[%start] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
    return %view : memref<2xf32, strided<[1], offset: ?>>
  }
}
