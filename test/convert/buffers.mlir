// How memory spaces, helpers and dynamic shapes appear in a kernel, and that the binary is valid.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s
// RUN: spirvify %s -o %t.spv && spirv-dis %t.spv | FileCheck %s --check-prefix=BINARY --implicit-check-not=VariablePointers

// BINARY: OpCapability PhysicalStorageBufferAddresses
// BINARY: OpDecorate %{{.*}} Aliased

!address = memref<4xf32, #spirv.storage_class<PhysicalStorageBuffer>>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.5, [Shader, Int64, PhysicalStorageBufferAddresses],
    [SPV_KHR_physical_storage_buffer]>, #spirv.resource_limits<>>} {
  // CHECK: spirv.module @{{.*}} PhysicalStorageBuffer64 GLSL450
  // CHECK-DAG: spirv.GlobalVariable @{{.*}} bind(0, 0) {aliased} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<{{.*}}> [0])>, StorageBuffer>
  // CHECK-DAG: spirv.GlobalVariable @{{.*}} : !spirv.ptr<!spirv.struct<(!spirv.array<2 x {{.*}}, PushConstant>
  // CHECK-DAG: spirv.GlobalVariable @{{.*}} : !spirv.ptr<!spirv.array<8 x f32>, Workgroup>
  gpu.module @kernels {
    func.func @first(%m: memref<?x?xf32>) -> f32 {
      %c1 = arith.constant 1 : index
      %x = memref.load %m[%c1, %c1] : memref<?x?xf32>
      return %x : f32
    }
    func.func @put(%m: !address, %i: index, %x: f32) {
      memref.store %x, %m[%i] : !address
      return
    }
    // CHECK: spirv.func @main(
    // CHECK-SAME: array<2 x vector<4xi32>, stride=16> [0])>, Uniform> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}
    // CHECK-SAME: i64 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 2), StorageBuffer>}
    // CHECK-SAME: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 3), StorageBuffer>}
    gpu.func @main(%m: memref<?x?xf32>, %uniform: memref<5xf32, 4>, %far: !address, %i: index) kernel
        attributes {known_block_size = array<i32: 1, 1, 1>} {
      // CHECK: spirv.ConvertUToPtr
      %x = func.call @first(%m) : (memref<?x?xf32>) -> f32
      %y = memref.load %uniform[%i] : memref<5xf32, 4>
      %old = memref.atomic_rmw addf %y, %far[%i] : (f32, !address) -> f32
      func.call @put(%far, %i, %x) : (!address, index, f32) -> ()
      %pairs = memref.alloc() : memref<4xcomplex<f32>, 3>
      %pair = memref.load %pairs[%i] : memref<4xcomplex<f32>, 3>
      gpu.return
    }
  }
}
