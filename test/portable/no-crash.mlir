// Input that MLIR's verifier lets through, and that its own passes abort on, gets a located error.

// RUN: spirvify-opt --allow-unregistered-dialect --split-input-file --convert-to-spirv --verify-diagnostics %s
// RUN: sed '/^.. -----/,$d' %s > %t.mlir
// RUN: spirvify-opt --distribute-parallel-loops --verify-diagnostics %t.mlir
// RUN: spirvify-opt --vulkan-runner-pipeline --verify-diagnostics %t.mlir
// RUN: not spirvify check %t.mlir | grep "'assign' is not a reduction"

func.func @main(%numbers: memref<4xi32>) {
  // expected-error @below {{'assign' is not a reduction}}
  %any = affine.parallel (%i) = (0) to (4) reduce ("assign") -> i32 {
    %number = affine.load %numbers[%i] : memref<4xi32>
    affine.yield %number : i32
  }
  affine.store %any, %numbers[0] : memref<4xi32>
  return
}

// -----

// expected-error @below {{a block ends in 'mine.stop', which is not a known terminator}}
func.func @last_op() {
  "mine.stop"() : () -> ()
}

// -----

func.func @later_block() {
  // expected-error @below {{a block ends in 'mine.jump', which is not a known terminator}}
  scf.execute_region {
    cf.br ^next
  ^next:
    "mine.jump"()[^next] : () -> ()
  }
  return
}
