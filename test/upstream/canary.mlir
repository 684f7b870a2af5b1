// Runs as LLVM's tests do. Upstream's pass leaves a function of several results as it is, so this
// passes only where `mlir-opt` and its test flag lead to the plugin.

// RUN: mlir-opt -test-convert-to-spirv %s | FileCheck %s
// RUN: %stock-opt -test-convert-to-spirv %s | not FileCheck %s

// CHECK: spirv.func @pair({{.*}}) -> !spirv.struct<(i32, f32)>
func.func @pair(%a: i32, %b: f32) -> (i32, f32) {
  return %a, %b : i32, f32
}
