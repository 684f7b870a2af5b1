// max(A * transpose(B) + C, 0.5) - C, and then 0.5 more, added element by element.
// The last buffer shows that barriers and atomics still work in the memory model that matrices need.
// floats: -1 1
// tolerance: 2e-2
// input 4: 0
!a = !gpu.mma_matrix<8x8xf16, "AOp">
!b = !gpu.mma_matrix<8x8xf16, "BOp">
!c = !gpu.mma_matrix<8x8xf32, "COp">
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.6,
    [Shader, Float16, StorageBuffer16BitAccess, CooperativeMatrixKHR, VulkanMemoryModel],
    [SPV_KHR_cooperative_matrix, SPV_KHR_vulkan_memory_model]>, #spirv.resource_limits<subgroup_size = 8>>} {
  gpu.module @device {
    gpu.func @main(%a: memref<8x16xf16>, %b: memref<8x16xf16>, %c: memref<8x8xf32>, %d: memref<8x8xf32>,
        %count: memref<i32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %c16 = arith.constant 16 : index
      %half = arith.constant 0.5 : f32
      %start = gpu.subgroup_mma_load_matrix %c[%c0, %c0] {leadDimension = 8 : index} : memref<8x8xf32> -> !c
      %sum = scf.for %k = %c0 to %c16 step %c8 iter_args(%so_far = %start) -> !c {
        %left = gpu.subgroup_mma_load_matrix %a[%c0, %k] {leadDimension = 16 : index} : memref<8x16xf16> -> !a
        %right = gpu.subgroup_mma_load_matrix %b[%c0, %k] {leadDimension = 16 : index, transpose} : memref<8x16xf16> -> !b
        %next = gpu.subgroup_mma_compute %left, %right, %so_far : !a, !b -> !c
        scf.yield %next : !c
      }
      %floor = gpu.subgroup_mma_constant_matrix %half : !c
      %raised = gpu.subgroup_mma_elementwise maxf %sum, %floor : (!c, !c) -> !c
      %less = gpu.subgroup_mma_elementwise subf %raised, %start : (!c, !c) -> !c
      %result = scf.for %i = %c0 to %c8 step %c1 iter_args(%so_far = %less) -> !c {
        %x = gpu.subgroup_mma_extract_thread_local %so_far[%i] : !c -> f32
        %y = arith.addf %x, %half : f32
        %next = gpu.subgroup_mma_insert_thread_local %y, %so_far[%i] : f32, !c -> !c
        scf.yield %next : !c
      }
      gpu.subgroup_mma_store_matrix %result, %d[%c0, %c0] {leadDimension = 8 : index} : !c, memref<8x8xf32>
      gpu.barrier
      %one = arith.constant 1 : i32
      %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
      gpu.return
    }
  }
  func.func @reference(%a: memref<8x16xf16>, %b: memref<8x16xf16>, %c: memref<8x8xf32>, %d: memref<8x8xf32>,
      %count: memref<i32>) {
    %half = arith.constant 0.5 : f32
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 8 {
        %start = affine.load %c[%i, %j] : memref<8x8xf32>
        %sum = affine.for %k = 0 to 16 iter_args(%so_far = %start) -> f32 {
          %left = affine.load %a[%i, %k] : memref<8x16xf16>
          %right = affine.load %b[%j, %k] : memref<8x16xf16>
          %product = arith.mulf %left, %right : f16
          %wide = arith.extf %product : f16 to f32
          %next = arith.addf %so_far, %wide : f32
          affine.yield %next : f32
        }
        %raised = arith.maximumf %sum, %half : f32
        %less = arith.subf %raised, %start : f32
        %result = arith.addf %less, %half : f32
        affine.store %result, %d[%i, %j] : memref<8x8xf32>
      }
    }
    %eight = arith.constant 8 : i32
    memref.store %eight, %count[] : memref<i32>
    return
  }
}
