// RUN: spirvify --target vulkan1.1+Sampled1D %s --emit-mlir -o - | FileCheck %s
// RUN: not spirvify %s -o %t.spv 2>&1 | grep 'this image needs the Sampled1D capability'
// RUN: sed 's|^ *// WRITE||' %s | not spirvify --target vulkan1.1+Sampled1D - -o %t.spv 2>&1 | grep 'an image can only be read'

!rows = memref<4x8xf16, #spirv.storage_class<Image>>
!columns = memref<4x8xi16, affine_map<(i, j) -> (j, i)>, #spirv.storage_class<Image>>
!line = memref<8xf32, #spirv.storage_class<Image>>

gpu.module @kernels {
  gpu.func @main(%a: !rows, %b: !columns, %c: !line, %halves: memref<f16>, %shorts: memref<i16>, %floats: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = arith.constant 1 : index
    %j = arith.constant 5 : index
    // CHECK-DAG: %[[ACROSS:.*]] = spirv.Constant dense<[5, 1]>
    // CHECK-DAG: %[[DOWN:.*]] = spirv.Constant dense<[1, 5]>
    // CHECK-DAG: spirv.ImageFetch %{{.*}}, %[[ACROSS]] : !spirv.image<f32, Dim2D
    // CHECK-DAG: spirv.ImageFetch %{{.*}}, %[[DOWN]] : !spirv.image<si32, Dim2D
    // CHECK-DAG: spirv.ImageFetch %{{.*}} : !spirv.image<f32, Dim1D
    %x = memref.load %a[%i, %j] : !rows
    %y = memref.load %b[%i, %j] : !columns
    %z = memref.load %c[%j] : !line
    // WRITE memref.store %z, %c[%i] : !line
    memref.store %x, %halves[] : memref<f16>
    memref.store %y, %shorts[] : memref<i16>
    memref.store %z, %floats[] : memref<f32>
    gpu.return
  }
}
