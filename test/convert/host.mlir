// Code that launches kernels stays, with all that calls connect to it, and so does the module that it names.

// RUN: spirvify-opt --convert-to-spirv %s | FileCheck %s --implicit-check-not="gpu.module @idle"

module attributes {gpu.container_module} {
  // CHECK: func.func private @print(memref<*xf32>)
  func.func private @print(memref<*xf32>)
  // CHECK: func.func @main
  func.func @main(%m: memref<*xf32>) {
    call @launch() : () -> ()
    call @print(%m) : (memref<*xf32>) -> ()
    return
  }
  // CHECK: func.func @launch
  // CHECK: gpu.launch_func @busy::@kernel
  func.func @launch() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @busy::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
  // CHECK: spirv.func @unrelated
  func.func @unrelated() {
    return
  }
  // CHECK: spirv.module @__spv__busy Logical GLSL450
  // CHECK: spirv.func @kernel() "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 3, 4]>}
  // CHECK: gpu.module @busy
  gpu.module @busy {
    gpu.func @kernel() kernel attributes {known_block_size = array<i32: 2, 3, 4>} {
      gpu.return
    }
  }
  // CHECK: spirv.module @__spv__idle
  gpu.module @idle {}
}
