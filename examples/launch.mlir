// Host code that launches a kernel three times, for mlir-runner. It returns 2 * 2 * 2 * 1.5.

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @double(%values: memref<4xf32>) kernel {
      %i = gpu.thread_id x
      %x = memref.load %values[%i] : memref<4xf32>
      %y = arith.addf %x, %x : f32
      memref.store %y, %values[%i] : memref<4xf32>
      gpu.return
    }
  }

  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %start = arith.constant 1.5 : f32
    %values = memref.alloca() : memref<4xf32>
    memref.store %start, %values[%c3] : memref<4xf32>
    scf.for %round = %c0 to %c3 step %c1 {
      gpu.launch_func @kernels::@double blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%values : memref<4xf32>)
    }
    %last = memref.load %values[%c3] : memref<4xf32>
    return %last : f32
  }
}
