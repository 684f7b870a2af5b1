// Vectors split in signatures and calls, and several results become one struct.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s --implicit-check-not=spirv.CompositeInsert

// CHECK-LABEL: spirv.func @scale
// CHECK-SAME: (%[[LOW:.*]]: vector<3xf32>, %[[HIGH:.*]]: vector<3xf32>, %[[N:.*]]: i32)
// CHECK-SAME: -> !spirv.struct<(vector<3xf32>, vector<3xf32>, i32)> "DontInline"
// CHECK-NEXT: %[[A:.*]] = spirv.FNegate %[[LOW]]
// CHECK-NEXT: %[[B:.*]] = spirv.FNegate %[[HIGH]]
// CHECK-NEXT: %[[ALL:.*]] = spirv.CompositeConstruct %[[A]], %[[B]], %[[N]]
// CHECK-NEXT: spirv.ReturnValue %[[ALL]]
func.func @scale(%v: vector<6xf32>, %n: i32) -> (vector<6xf32>, i32) attributes {no_inline} {
  %negated = arith.negf %v : vector<6xf32>
  return %negated, %n : vector<6xf32>, i32
}

// CHECK-LABEL: spirv.func @caller
// CHECK-NEXT: %[[ALL:.*]] = spirv.FunctionCall @scale(%{{.*}}, %{{.*}}, %{{.*}})
// CHECK-NEXT: %[[N:.*]] = spirv.CompositeExtract %[[ALL]][2 : i32]
// CHECK-NEXT: spirv.ReturnValue %[[N]]
func.func @caller(%v: vector<6xf32>, %n: i32) -> i32 {
  %r:2 = call @scale(%v, %n) : (vector<6xf32>, i32) -> (vector<6xf32>, i32)
  return %r#1 : i32
}

// In a body, fragments are as long as they can be.
// CHECK-LABEL: spirv.func @ten_lanes
// CHECK-COUNT-2: spirv.IMul {{.*}} : vector<4xi32>
// CHECK-NEXT: spirv.IMul {{.*}} : vector<2xi32>
func.func @ten_lanes(%x: i32) {
  %v = vector.broadcast %x : i32 to vector<10xi32>
  %square = arith.muli %v, %v : vector<10xi32>
  return
}

// CHECK-LABEL: spirv.func @rank_zero(%{{.*}}: f32) -> f32
func.func @rank_zero(%v: vector<f32>) -> vector<f32> {
  return %v : vector<f32>
}

// CHECK-LABEL: spirv.func @"ein gr\C3\B6\C3\9Ferer Name"(%{{.*}}: i32, %{{.*}}: i32) -> !spirv.struct<(i32, i32)>
func.func @"ein größerer Name"(%x: i64) -> i64 {
  return %x : i64
}
