// Arguments become bound variables that keep their types, and the entry point lists the built-in
// that only a helper reads, whose capability the module then declares.

// RUN: spirvify %s --emit-mlir -o - | FileCheck %s
// CHECK: requires #spirv.vce<v1.3, [GroupNonUniform, Shader, SignedZeroInfNanPreserve], [SPV_KHR_float_controls]>
// CHECK: spirv.GlobalVariable @main_arg_0_ bind(0, 0) {aliased} : {{.*}}vector<3xf32>, stride=16>
// CHECK: spirv.GlobalVariable @main_arg_1 bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
// CHECK: spirv.func @main() "None" {
// CHECK: spirv.EntryPoint "GLCompute" @main, @subgroup{{$}}
// CHECK: spirv.ExecutionMode @main "LocalSize", 8, 2, 1

// RUN: sed 's/^spirv.module Logical GLSL450/& attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>}/' %s \
// RUN:   | not spirvify - -o %t.spv 2>&1 | FileCheck %s --check-prefix=LACKING
// LACKING: error: the built-in SubgroupId needs {{.*}}GroupNonUniform{{.*}}, which the target lacks

// RUN: sed 's/<workgroup_size = .*]>/<subgroup_size = 8>/' %s | not spirvify - -o %t.spv 2>&1 | FileCheck %s --check-prefix=UNSIZED
// UNSIZED: error: a Vulkan kernel needs a workgroup_size

!points = !spirv.ptr<!spirv.struct<(!spirv.array<2 x vector<3xf32>, stride=16> [0])>, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @subgroup built_in("SubgroupId") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @main_arg_0 : !spirv.ptr<i32, Private>
  spirv.func @helper() -> i32 "None" {
    %address = spirv.mlir.addressof @subgroup : !spirv.ptr<i32, Input>
    %id = spirv.Load "Input" %address : i32
    spirv.ReturnValue %id : i32
  }
  spirv.func @main(%points: !points {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>},
                   %from: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), StorageBuffer>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2]>} {
    %zero = spirv.Constant 0 : i32
    %to = spirv.FunctionCall @helper() : () -> i32
    spirv.Branch ^copy
  ^copy:
    %source = spirv.AccessChain %points[%zero, %from] : !points, i32, i32 -> !spirv.ptr<vector<3xf32>, StorageBuffer>
    %target = spirv.AccessChain %points[%zero, %to] : !points, i32, i32 -> !spirv.ptr<vector<3xf32>, StorageBuffer>
    %point = spirv.Load "StorageBuffer" %source : vector<3xf32>
    spirv.Store "StorageBuffer" %target, %point : vector<3xf32>
    spirv.Return
  }
}
