// A contraction uses the target's dot products.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s

#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.6,
    [Shader, Int8, DotProduct, DotProductInput4x8BitPacked], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: @floats
  // CHECK-COUNT-2: spirv.Dot
  func.func @floats(%a: vector<8xf32>, %b: vector<8xf32>, %start: f32) -> f32 {
    %r = vector.contract #dot %a, %b, %start : vector<8xf32>, vector<8xf32> into f32
    return %r : f32
  }

  // CHECK-LABEL: @bytes
  // CHECK-COUNT-2: spirv.SDot
  func.func @bytes(%a: vector<8xi8>, %b: vector<8xi8>, %start: i32) -> i32 {
    %r = vector.contract #dot %a, %b, %start : vector<8xi8>, vector<8xi8> into i32
    return %r : i32
  }

  // CHECK-LABEL: @mixed_signs
  // CHECK-SAME: (%[[UNSIGNED:.*]]: vector<4xi8>, %[[SIGNED:.*]]: vector<4xi8>)
  // CHECK-NEXT: %[[FIRST:.*]] = spirv.Bitcast %[[SIGNED]]
  // CHECK-NEXT: %[[SECOND:.*]] = spirv.Bitcast %[[UNSIGNED]]
  // CHECK-NEXT: spirv.SUDot %[[FIRST]], %[[SECOND]]
  func.func @mixed_signs(%a: vector<4xi8>, %b: vector<4xi8>) -> i32 {
    %x = arith.extui %a : vector<4xi8> to vector<4xi32>
    %y = arith.extsi %b : vector<4xi8> to vector<4xi32>
    %products = arith.muli %x, %y : vector<4xi32>
    %r = vector.reduction <add>, %products : vector<4xi32> into i32
    return %r : i32
  }
}
