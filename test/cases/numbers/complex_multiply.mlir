// Multiplies two complex numbers and takes the modulus. With in = [1, 2, 3, 4] the right result is out
// = [-5, 10, 11.18034].
// input 0: 1 2 3 4
// expect 1: -5 10 11.18034
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @device {
    gpu.func @main(%in: memref<4xf32>, %out: memref<3xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %ar = memref.load %in[%c0] : memref<4xf32>
      %ai = memref.load %in[%c1] : memref<4xf32>
      %br = memref.load %in[%c2] : memref<4xf32>
      %bi = memref.load %in[%c3] : memref<4xf32>
      %a = complex.create %ar, %ai : complex<f32>
      %b = complex.create %br, %bi : complex<f32>
      %p = complex.mul %a, %b : complex<f32>
      %re = complex.re %p : complex<f32>
      %im = complex.im %p : complex<f32>
      %len = complex.abs %p : complex<f32>
      memref.store %re, %out[%c0] : memref<3xf32>
      memref.store %im, %out[%c1] : memref<3xf32>
      memref.store %len, %out[%c2] : memref<3xf32>
      gpu.return
    }
  }
}
