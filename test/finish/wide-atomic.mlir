// A 64-bit atomic needs a capability of its own.

// RUN: spirvify %s --emit-mlir -o - | FileCheck %s
// CHECK: requires #spirv.vce<{{[^>]*}}Int64Atomics

// RUN: not spirvify %s --target full -o %t.spv 2>&1 | FileCheck %s --check-prefix=LACKING
// LACKING: error: 'spirv.AtomicIAdd' on 64 bits needs Int64Atomics, which the target lacks

spirv.module Logical GLSL450 attributes {
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64, Int64Atomics], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @count : !spirv.ptr<i64, Workgroup>
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %one = spirv.Constant 1 : i64
    %address = spirv.mlir.addressof @count : !spirv.ptr<i64, Workgroup>
    %old = spirv.AtomicIAdd <Workgroup> <None> %address, %one : !spirv.ptr<i64, Workgroup>
    spirv.Return
  }
}
