// However the input is spelled or passed, the binary is the same.

// RUN: rm -rf %t && mkdir -p "%t/a b" && cd %t
// RUN: spirvify %s -o plain.spv && spirv-dis plain.spv | FileCheck %s
// CHECK: OpEntryPoint GLCompute %double "double"
// CHECK: OpExecutionMode %double LocalSize 1 1 1
// CHECK: Binding 0
// CHECK: OpFAdd

// RUN: sed 's/$/\r/' %s > crlf.mlir && spirvify crlf.mlir -o crlf.spv && cmp plain.spv crlf.spv
// RUN: %stock-opt %s --emit-bytecode -o in.mlirbc && spirvify in.mlirbc -o bytecode.spv && cmp plain.spv bytecode.spv
// RUN: %stock-opt %s --mlir-print-op-generic -o generic.mlir && spirvify generic.mlir -o generic.spv && cmp plain.spv generic.spv
// RUN: cp %s "a b/c d.mlir" && spirvify "a b/c d.mlir" -o "a b/e f.spv" && cmp plain.spv "a b/e f.spv"
// RUN: cat %s | spirvify - -o - | cmp plain.spv -

// A link is written through, not replaced.
// RUN: ln -s behind.spv link.spv && spirvify %s -o link.spv && cmp plain.spv behind.spv

func.func @double(%a: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  %x = memref.load %a[%c1] : memref<4xf32>
  %y = arith.addf %x, %x : f32
  memref.store %y, %a[%c1] : memref<4xf32>
  return
}
