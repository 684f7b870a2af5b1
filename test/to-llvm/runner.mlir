// A function goes to SPIR-V and back, and runs without a driver. Upstream's pass cannot take it.

// RUN: mlir-opt --convert-to-spirv %s -o %t.mlir
// RUN: mlir-opt -convert-spirv-to-llvm %t.mlir | mlir-runner -e main --entry-point-result=f32 | FileCheck %s
// RUN: not %stock-opt -convert-spirv-to-llvm %t.mlir

// 2^3 + 3^3 + 2^3 + 1^3, and the 1 of the table.
// CHECK: 4.500000e+01

memref.global "private" constant @table : memref<3xf32> = dense<[1.0, 2.0, 3.0]>

func.func @entries(%i: index) -> (f32, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3xf32>
  %a = memref.load %table[%c0] : memref<3xf32>
  %b = memref.load %table[%i] : memref<3xf32>
  %c = memref.load %table[%c2] : memref<3xf32>
  %v = vector.from_elements %b, %c, %b, %a : vector<4xf32>
  return %a, %v : f32, vector<4xf32>
}

func.func @main() -> f32 {
  %c1 = arith.constant 1 : index
  %three = arith.constant dense<3.0> : vector<4xf32>
  %first, %v = call @entries(%c1) : (index) -> (f32, vector<4xf32>)
  %cubes = math.powf %v, %three : vector<4xf32>
  %sum = vector.reduction <add>, %cubes, %first : vector<4xf32> into f32
  return %sum : f32
}
