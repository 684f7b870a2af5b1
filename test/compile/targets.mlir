// The target is the named one, else the file's, else Vulkan 1.1. Each binary is validated.

// DEFINE: %{show} = spirvify --emit-mlir -o -
// RUN: %{show} %s | FileCheck %s -DTARGET='v1.3, [Shader, GroupNonUniform, SignedZeroInfNanPreserve]'
// RUN: %{show} %s --target base | FileCheck %s -DTARGET='v1.3, [Shader, GroupNonUniform, SignedZeroInfNanPreserve]'
// RUN: %{show} %s --target full | FileCheck %s -DTARGET='v1.3, [Shader, GroupNonUniform, SignedZeroInfNanPreserve, Int8'
// RUN: %{show} %s --target vulkan1.2 | FileCheck %s -DTARGET=v1.5
// RUN: %{show} %s --target vulkan1.3 | FileCheck %s -DTARGET=v1.6

// RUN: %stock-opt %s --spirv-attach-target='ver=v1.4 caps=Shader,Int64' -o %t.mlir
// RUN: %{show} %t.mlir | FileCheck %s -DTARGET='v1.4, [Shader, Int64]'
// RUN: %{show} %t.mlir --target vulkan1.2 | FileCheck %s -DTARGET=v1.5

// CHECK: spirv.target_env<#spirv.vce<[[TARGET]]
// CHECK: spirv.module {{.*}}Logical GLSL450 requires #spirv.vce<v1.0, [Shader

// RUN: %{show} %s --target opencl | FileCheck %s --check-prefix=OPENCL
// OPENCL: Physical64 OpenCL requires
// OPENCL: spirv.func @main(%{{.*}}CrossWorkgroup>
// OPENCL: spirv.EntryPoint "Kernel" @main

gpu.module @kernels {
  gpu.func @main(%a: memref<4xi32>) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
    %t = gpu.thread_id x
    %v = arith.index_cast %t : index to i32
    memref.store %v, %a[%t] : memref<4xi32>
    gpu.return
  }
}
