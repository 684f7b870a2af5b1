// Push constants arrive in order, a buffer of 3 bytes is whole, and the features that narrow
// storage needs are enabled: the kernel stores its three push constants as bytes.

// dynamic 0: 1 2
// dynamic 1: 7
// input 0: 0
// expect 0: 1 2 7
// RUN: spirvify check %s --target full | FileCheck %s
// CHECK: 1 passed, 0 failed

// RUN: not spirvify check %s --target full --device nothing | FileCheck %s --check-prefix=NAME
// NAME: no Vulkan device is named 'nothing'; there are: {{.*}}llvmpipe
// RUN: env VK_DRIVER_FILES=%t.none not spirvify check %s --target full | FileCheck %s --check-prefix=DRIVER
// DRIVER: no Vulkan 1.1 device
// RUN: sed 's/bind(0, 0)/bind(0, 2)/' %s | not spirvify check - --target full | FileCheck %s --check-prefix=BINDING
// BINDING: the module uses binding 2, but has 2 buffers
// RUN: sed '/dynamic 1/d' %s | not spirvify check - | FileCheck %s --check-prefix=DYNAMIC
// DYNAMIC: argument 1 (memref<?xi32>): it needs 1 numbers on a `dynamic` line, but has 0

!numbers = !spirv.ptr<!spirv.struct<(vector<3xi32> [0])>, PushConstant>
!triple = !spirv.ptr<!spirv.struct<(vector<3xi8> [0])>, StorageBuffer>

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @out bind(0, 0) : !triple
  spirv.GlobalVariable @numbers : !numbers
  spirv.func @main() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
    %zero = spirv.Constant 0 : i32
    %numbers = spirv.mlir.addressof @numbers : !numbers
    %out = spirv.mlir.addressof @out : !triple
    %from = spirv.AccessChain %numbers[%zero] : !numbers, i32 -> !spirv.ptr<vector<3xi32>, PushConstant>
    %to = spirv.AccessChain %out[%zero] : !triple, i32 -> !spirv.ptr<vector<3xi8>, StorageBuffer>
    %wide = spirv.Load "PushConstant" %from : vector<3xi32>
    %narrow = spirv.UConvert %wide : vector<3xi32> to vector<3xi8>
    spirv.Store "StorageBuffer" %to, %narrow : vector<3xi8>
    spirv.Return
  }
}

func.func @reference(%out: memref<?xi8, strided<[1], offset: ?>>, %other: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %all = memref.reinterpret_cast %out to offset: [0], sizes: [3], strides: [1] : memref<?xi8, strided<[1], offset: ?>> to memref<3xi8>
  %values = arith.constant dense<[1, 2, 7]> : vector<3xi8>
  vector.store %values, %all[%c0] : memref<3xi8>, vector<3xi8>
  return
}
