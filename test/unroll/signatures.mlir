// RUN: mlir-opt --unroll-vectors-for-spirv --split-input-file %s | FileCheck %s

// CHECK-LABEL: func.func @twice(
// CHECK-SAME: %[[LOW:.*]]: vector<3xf32> {my.tag}, %[[HIGH:.*]]: vector<3xf32> {my.tag}, %{{.*}}: i32 {my.other})
// CHECK-SAME: -> (vector<3xf32> {my.result}, vector<3xf32> {my.result}, i32)
// CHECK-NEXT: arith.addf %[[LOW]], %[[LOW]] fastmath<nnan>
// CHECK-NEXT: arith.addf %[[HIGH]], %[[HIGH]] fastmath<nnan>
// CHECK-NEXT: return
func.func @twice(%v: vector<6xf32> {my.tag}, %n: i32 {my.other}) -> (vector<6xf32> {my.result}, i32) {
  %sum = arith.addf %v, %v fastmath<nnan> : vector<6xf32>
  return %sum, %n : vector<6xf32>, i32
}

// CHECK-LABEL: func.func @caller
// CHECK-NEXT: %[[FIRST:.*]]:3 = call @twice(%arg0, %arg1, %arg2)
// CHECK-NEXT: %[[SECOND:.*]]:3 = call @twice(%[[FIRST]]#0, %[[FIRST]]#1, %[[FIRST]]#2)
// CHECK-NEXT: return %[[SECOND]]#0, %[[SECOND]]#1
func.func @caller(%v: vector<6xf32>, %n: i32) -> vector<6xf32> {
  %a:2 = call @twice(%v, %n) : (vector<6xf32>, i32) -> (vector<6xf32>, i32)
  %b:2 = call @twice(%a#0, %a#1) : (vector<6xf32>, i32) -> (vector<6xf32>, i32)
  return %b#0 : vector<6xf32>
}

// -----

// CHECK: func.func private @declared(vector<8xi32>) -> vector<8xi32>
func.func private @declared(vector<8xi32>) -> vector<8xi32>

// CHECK: func.func @taken(%arg0: vector<8xi32>) -> vector<8xi32>
func.func @taken(%v: vector<8xi32>) -> vector<8xi32> {
  return %v : vector<8xi32>
}

// CHECK: func.func @kernel(%arg0: vector<8xi32>)
func.func @kernel(%v: vector<8xi32>) attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
  return
}

// CHECK: func.func @user(%arg0: vector<4xi32>, %arg1: vector<4xi32>)
// CHECK-COUNT-2: vector.insert_strided_slice
// CHECK: %[[WHOLE:.*]] = call @declared
// CHECK-NEXT: call @taken(%[[WHOLE]])
func.func @user(%v: vector<8xi32>) -> vector<8xi32> {
  %address = constant @taken : (vector<8xi32>) -> vector<8xi32>
  %a = call @declared(%v) : (vector<8xi32>) -> vector<8xi32>
  %b = call @taken(%a) : (vector<8xi32>) -> vector<8xi32>
  %c = call_indirect %address(%b) : (vector<8xi32>) -> vector<8xi32>
  return %c : vector<8xi32>
}

// -----

// CHECK: func.func @wide(%arg0: vector<8xui8>, %arg1: vector<8xui8>, %arg2: vector<8xui8>, %arg3: vector<16xf32>)
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Vector16], []>, #spirv.resource_limits<>>} {
  func.func @wide(%a: vector<24xui8>, %b: vector<16xf32>) {
    return
  }
}
