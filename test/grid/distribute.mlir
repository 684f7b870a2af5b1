// What distribute-parallel-loops makes of a function.
// RUN: mlir-opt --distribute-parallel-loops --split-input-file --verify-diagnostics %s | FileCheck %s

// The innermost range is on x, and rows are jammed. A function without a nest is left alone.
// CHECK-LABEL: gpu.func @fill(
// CHECK-SAME: workgroup_size = [128, 1, 1]
// CHECK-DAG: %[[COLUMN:.*]] = gpu.global_id x
// CHECK-COUNT-8: memref.store %{{.*}}[%{{.*}}, %[[COLUMN]]]
// CHECK-NEXT: gpu.return
// CHECK: func.func @fill(
// CHECK: gpu.launch_func @fill_kernels::@fill blocks in (%c2{{[_0-9]*}}, %c64{{[_0-9]*}}, %c1
// CHECK: func.func @plain()
// CHECK-NEXT: return
func.func @fill(%out: memref<512x256xf32>, %value: f32) {
  scf.forall (%i) in (512) {
    scf.forall (%j) in (256) {
      memref.store %value, %out[%i, %j] : memref<512x256xf32>
    }
  }
  return
}
func.func @plain() {
  return
}

// -----

// The target limits the workgroup. A sum is reduced in the workgroup, and then by a second dispatch.
// CHECK-LABEL: gpu.func @sum_0(
// CHECK-SAME: workgroup_size = [32, 1, 1]
// CHECK: gpu.all_reduce add
// CHECK: gpu.func @sum_1(
// CHECK-SAME: workgroup_size = [1, 1, 1]
// CHECK: func.func @sum(
// CHECK: %[[PARTIALS:.*]] = memref.alloc() : memref<256xf32>
// CHECK: gpu.launch_func @sum_kernels::@sum_0 {{.*}} args(%arg0 : memref<?xf32>, %arg1 : memref<f32>, %[[PARTIALS]] :
// CHECK: gpu.launch_func @sum_kernels::@sum_1
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>,
    #spirv.resource_limits<max_compute_workgroup_invocations = 48>>} {
  func.func @sum(%in: memref<?xf32>, %out: memref<f32>) {
    %c0 = arith.constant 0 : index
    %size = memref.dim %in, %c0 : memref<?xf32>
    %sum = affine.parallel (%i) = (0) to (symbol(%size)) reduce ("addf") -> f32 {
      %x = affine.load %in[%i] : memref<?xf32>
      affine.yield %x : f32
    }
    memref.store %sum, %out[] : memref<f32>
    return
  }
}

// -----

// A sum of f16 keeps its order, and a loop in a gpu.func stays sequential.
// CHECK-LABEL: gpu.func @narrow(
// CHECK-SAME: workgroup_size = [1, 1, 1]
// CHECK: scf.parallel
// CHECK: gpu.func @given(
// CHECK-NEXT: scf.forall
func.func @narrow(%in: memref<999xf16>, %out: memref<f16>) {
  %sum = affine.parallel (%i) = (0) to (999) reduce ("addf") -> f16 {
    %x = affine.load %in[%i] : memref<999xf16>
    affine.yield %x : f16
  }
  memref.store %sum, %out[] : memref<f16>
  return
}
gpu.module @device {
  gpu.func @given(%out: memref<9xindex>) kernel {
    scf.forall (%i) in (9) {
      memref.store %i, %out[%i] : memref<9xindex>
    }
    gpu.return
  }
}

// -----

// expected-error @below {{SPIR-V fixes the size of a workgroup when it is compiled}}
func.func @open_size(%size: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %size, %gy = %size, %gz = %size)
      threads(%tx, %ty, %tz) in (%sx = %size, %sy = %size, %sz = %size) {
    gpu.terminator
  }
  return
}
