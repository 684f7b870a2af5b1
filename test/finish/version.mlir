// Selecting a vector by one condition raises the version to 1.4, from which an entry point lists
// every variable that it uses, and no other.

// RUN: spirvify %s --target vulkan1.2 --emit-mlir -o - | FileCheck %s
// CHECK: requires #spirv.vce<v1.4
// CHECK: spirv.EntryPoint "GLCompute" @main, @used{{$}}

// RUN: not spirvify %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: version.mlir:[[@LINE+10]]:{{[0-9]+}}: error: {{.*}}{{1\.4}}

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @used : !spirv.ptr<vector<2xi32>, Workgroup>
  spirv.GlobalVariable @unused : !spirv.ptr<i32, Workgroup>
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %true = spirv.Constant true
    %address = spirv.mlir.addressof @used : !spirv.ptr<vector<2xi32>, Workgroup>
    %old = spirv.Load "Workgroup" %address : vector<2xi32>
    %ones = spirv.Constant dense<1> : vector<2xi32>
    %new = spirv.Select %true, %old, %ones : i1, vector<2xi32>
    spirv.Store "Workgroup" %address, %new : vector<2xi32>
    spirv.Return
  }
}
