// The arithmetic becomes SPIR-V, and this project's own op stays for a later pass.
// RUN: mlir-opt %spirvify --allow-unregistered-dialect "%s" \
// RUN:   --pass-pipeline='builtin.module(convert-to-spirv{keep-dialects=mine})' | FileCheck "%s"

// CHECK-LABEL: spirv.func @traced_sum
// CHECK:         %[[SUM:.*]] = spirv.IAdd
// CHECK:         "mine.trace"(%[[SUM]])
func.func @traced_sum(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  "mine.trace"(%sum) : (i32) -> ()
  return %sum : i32
}
