// SPIR-V in the input stays, and other dialects inside it are converted.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s --implicit-check-not=arith.

// CHECK: spirv.GlobalVariable @counter
spirv.GlobalVariable @counter : !spirv.ptr<ui32, Private>

// CHECK-LABEL: spirv.func @mixed
// CHECK: %[[SUM:.*]] = spirv.IAdd
// CHECK: spirv.mlir.selection
// CHECK: %[[SQUARE:.*]] = spirv.IMul %[[SUM]], %[[SUM]]
// CHECK: %[[REVERSED:.*]] = spirv.BitReverse %[[SQUARE]]
// CHECK: %[[UNSIGNED:.*]] = spirv.Bitcast %[[REVERSED]] : i32 to ui32
// CHECK: spirv.Store "Private" %{{.*}}, %[[UNSIGNED]]
func.func @mixed(%x: i32, %c: i1) {
  %sum = arith.addi %x, %x : i32
  %pointer = spirv.mlir.addressof @counter : !spirv.ptr<ui32, Private>
  spirv.mlir.selection {
    spirv.BranchConditional %c, ^then, ^merge
  ^then:
    %square = arith.muli %sum, %sum : i32
    %reversed = spirv.BitReverse %square : i32
    %unsigned = builtin.unrealized_conversion_cast %reversed : i32 to ui32
    spirv.Store "Private" %pointer, %unsigned : ui32
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// CHECK-LABEL: spirv.func @half_done(%{{.*}}: f32) -> f32 "Pure"
// CHECK: spirv.FNegate
// CHECK: spirv.Branch
// CHECK: spirv.ReturnValue
spirv.func @half_done(%x: f32) -> f32 "Pure" {
  %negated = arith.negf %x : f32
  spirv.Branch ^exit(%negated : f32)
^exit(%r: f32):
  spirv.ReturnValue %r : f32
}

// A constant that a later block reads is filled before the entry block's own branch.
// CHECK-LABEL: spirv.func @table_in_a_later_block
//       CHECK:   %[[CONTENTS:.+]] = spirv.Constant dense<[7, 9]>
//       CHECK:   spirv.Store "Function" %[[TABLE:.+]], %[[CONTENTS]]
//  CHECK-NEXT:   spirv.Branch
//       CHECK:   spirv.AccessChain %[[TABLE]]
memref.global "private" constant @table : memref<2xi32> = dense<[7, 9]>
func.func @table_in_a_later_block(%i: index) -> i32 {
  spirv.Branch ^next
^next:
  %table = memref.get_global @table : memref<2xi32>
  %value = memref.load %table[%i] : memref<2xi32>
  return %value : i32
}
