// The assumptions are off by default, and a vector that may not be split is an error.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s --check-prefix=EXACT \
// RUN:   --implicit-check-not=SRem --implicit-check-not=FMax --implicit-check-not=spirv.Dot
// RUN: spirvify-opt --convert-to-spirv='fast-reductions assume-nonnegative-index-rem' %s | FileCheck %s --check-prefix=FAST
// RUN: not spirvify-opt --convert-to-spirv=run-signature-conversion=false %s 2>&1 | FileCheck %s --check-prefix=SIGNATURE
// RUN: not spirvify-opt --convert-to-spirv=run-vector-unrolling=false %s 2>&1 | FileCheck %s --check-prefix=BODY

// EXACT: spirv.UMod
// FAST: spirv.SRem
func.func @remainder(%a: index, %b: index) -> index {
  %r = index.rems %a, %b
  return %r : index
}

// EXACT: spirv.IsNan
// FAST: spirv.GL.FMax
func.func @maximum(%v: vector<2xf32>) -> f32 {
  %r = vector.reduction <maximumf>, %v : vector<2xf32> into f32
  return %r : f32
}

// EXACT-COUNT-7: spirv.FAdd
// FAST: spirv.FAdd {{.*}} : vector<4xf32>
// FAST-NEXT: spirv.Dot
// SIGNATURE: options.mlir:[[@LINE+1]]:1: error: cannot convert 'func.func' on 'vector<8xf32>' {{.*}} run-signature-conversion is off
func.func @sum(%v: vector<8xf32>) -> f32 {
  // BODY: options.mlir:[[@LINE+1]]:8: error: cannot convert 'vector.reduction' on 'vector<8xf32>' {{.*}} run-vector-unrolling is off
  %r = vector.reduction <add>, %v : vector<8xf32> into f32
  return %r : f32
}
