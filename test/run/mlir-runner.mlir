// A gpu.launch in a host's loop, through mlir-runner and the Vulkan runtime.

// RUN: mlir-opt %s -test-vulkan-runner-pipeline -o %t.mlir
// DEFINE: %{run} = mlir-runner %t.mlir --shared-libs=%mlir_vulkan_runtime,%mlir_runner_utils --entry-point-result=void
// RUN: %{run} | FileCheck %s
// CHECK-COUNT-2: Compute shader execution time
// CHECK: [5, 7, 9, 11]

// RUN: env VK_DRIVER_FILES=%t.none not %{run} 2>&1 | FileCheck %s --check-prefix=DRIVER
// DRIVER: spirvify: error: no Vulkan 1.1 device

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5 : i32
  %data = memref.alloc() : memref<4xi32>
  %open = memref.cast %data : memref<4xi32> to memref<?xi32>
  call @fillResource1DInt(%open, %five) : (memref<?xi32>, i32) -> ()
  scf.for %round = %c0 to %c2 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
      %i = gpu.global_id x
      %added = arith.index_cast %i : index to i32
      %old = memref.load %data[%i] : memref<4xi32>
      %new = arith.addi %old, %added : i32
      memref.store %new, %data[%i] : memref<4xi32>
      gpu.terminator
    }
  }
  %unranked = memref.cast %data : memref<4xi32> to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  return
}
func.func private @fillResource1DInt(memref<?xi32>, i32)
func.func private @printMemrefI32(memref<*xi32>)
