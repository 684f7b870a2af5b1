// RUN: not spirvify %s -o %t.spv 2>&1 | FileCheck %s

// An f64 is never narrowed in silence: without Float64 it is an error that names the capability.
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<1xf32>, %out: memref<1xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %x = memref.load %in[%c0] : memref<1xf32>
      %k = arith.constant 0.25 : f64
      // CHECK: f64-without-float64.mlir:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}Float64
      %w = arith.extf %x : f32 to f64
      %m = arith.mulf %w, %k : f64
      %r = arith.truncf %m : f64 to f32
      memref.store %r, %out[%c0] : memref<1xf32>
      gpu.return
    }
  }
}
