// An offset that is plainly a multiple of the element's size costs no test.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s --implicit-check-not=selection --implicit-check-not=Atomic
// CHECK: spirv.Store

func.func @record(%bytes: memref<96xi8>, %number: index, %x: f32) {
  %at = affine.apply affine_map<(n) -> (n * 12 + 4)>(%number)
  %field = memref.view %bytes[%at][] : memref<96xi8> to memref<f32>
  memref.store %x, %field[] : memref<f32>
  return
}
