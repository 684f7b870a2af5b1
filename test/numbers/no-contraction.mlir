// All float arithmetic is marked, whatever its operands are, unless a flag or the option allows otherwise.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s
// RUN: spirvify-opt --convert-to-spirv=contract-floats %s | FileCheck %s --check-prefix=FREE --implicit-check-not=no_contraction
// FREE-COUNT-3: spirv.FAdd

// CHECK-LABEL: @marked
// CHECK: spirv.FAdd {{.*}} {no_contraction}
// CHECK: spirv.FAdd {{.*}} {no_contraction}
// CHECK: spirv.GL.Fma {{.*}} {no_contraction}
func.func @marked(%a: vector<2xf32>, %b: vector<2xf32>) -> vector<2xf32> {
  %one = arith.constant dense<1.0> : vector<2xf32>
  %sum = arith.addf %a, %b : vector<2xf32>
  %next = arith.addf %a, %one : vector<2xf32>
  %fused = vector.fma %sum, %next, %b : vector<2xf32>
  return %fused : vector<2xf32>
}

// CHECK-LABEL: @flagged
// CHECK: spirv.FAdd %{{[a-z0-9]+}}, %{{[a-z0-9]+}} : f32
func.func @flagged(%a: f32, %b: f32) -> f32 {
  %sum = arith.addf %a, %b fastmath<contract> : f32
  return %sum : f32
}
