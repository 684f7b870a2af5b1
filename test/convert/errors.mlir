// Each blocker gets one error at its own location, and all of them come in one run.

// RUN: spirvify-opt --convert-to-spirv --split-input-file --verify-diagnostics --allow-unregistered-dialect %s
// RUN: not spirvify-opt --convert-to-spirv --split-input-file --allow-unregistered-dialect %s -o %t

func.func @several(%x: f32, %m: memref<4xf32>, %n: index) -> f32 {
  // expected-error@+1 {{cannot convert 'arith.extf' on 'f80' to SPIR-V: SPIR-V has no f80 and it is not emulated}}
  %wide = arith.extf %x : f32 to f80
  // expected-error@+1 {{'arith.truncf' on 'f80'}}
  %narrow = arith.truncf %wide : f80 to f32
  // expected-error@+1 {{cannot convert 'foreign.op' on 'f32' to SPIR-V: it has no lowering}}
  %foreign = "foreign.op"(%narrow) : (f32) -> f32
  // What only uses the result of a blocker is not one.
  %sum = arith.addf %foreign, %x : f32
  scf.for %i = %n to %n step %n {
    // expected-error@+1 {{'vector.print' on 'f32' to SPIR-V: a device has no console}}
    vector.print %sum : f32
  }
  // expected-error@+1 {{this size has no bound of up to 1048576 elements; limit it with affine.min}}
  %unbounded = memref.alloc(%n) : memref<?xf32>
  // expected-error@+1 {{on 'memref<*xf32>' to SPIR-V: SPIR-V cannot index a memref of unknown rank}}
  %unranked = memref.cast %m : memref<4xf32> to memref<*xf32>
  // expected-error@+1 {{the memory space 42 : i64 is unknown}}
  %elsewhere = memref.alloca() : memref<4xf32, 42>
  // expected-error@+1 {{4294967296 does not fit a 32-bit index; try use-64bit-index}}
  %large = arith.constant 4294967296 : index
  return %sum : f32
}

// The inside of a function whose signature fails is still searched.
// expected-error@+1 {{'func.func' on 'vector<[4]xf32>' to SPIR-V: SPIR-V has no scalable vectors}}
func.func @scalable(%v: vector<[4]xf32>) {
  // expected-error@+1 {{'vector.vscale'}}
  %scale = vector.vscale
  return
}

// expected-error@+1 {{its size does not fit a 32-bit index}}
func.func @huge(%m: memref<65536x65536xf32>) {
  return
}

// -----

func.func @even(%n: i32) -> i32 {
  // expected-error@+1 {{the call of @odd is recursive, which SPIR-V forbids}}
  %r = call @odd(%n) : (i32) -> i32
  return %r : i32
}
func.func @odd(%n: i32) -> i32 {
  // expected-error@+1 {{the call of @even is recursive}}
  %r = call @even(%n) : (i32) -> i32
  // expected-error@+1 {{'func.constant' on '(i32) -> i32' to SPIR-V: SPIR-V has no function pointers}}
  %f = constant @even : (i32) -> i32
  // expected-error@+1 {{'func.call_indirect'}}
  %s = call_indirect %f(%r) : (i32) -> i32
  return %s : i32
}

// -----

gpu.module @kernels {
  func.func private @external()
  gpu.func @main(%words: memref<2xi64>, %uniform: memref<2xi64, 4>, %x: i64, %i: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error@+1 {{@external has no body; define it in this module}}
    func.call @external() : () -> ()
    // expected-error@+1 {{an atomic update of i64 needs the Int64Atomics capability}}
    %old = memref.atomic_rmw addi %x, %words[%i] : (i64, memref<2xi64>) -> i64
    // expected-error@+1 {{Uniform memory is read-only}}
    memref.store %x, %uniform[%i] : memref<2xi64, 4>
    // expected-error@+1 {{'spirv.IAdd' on 'i64' to SPIR-V: the type i64 needs Int64, which the target lacks}}
    %kept = spirv.IAdd %x, %x : i64
    gpu.return
  }
  // expected-error@+1 {{a kernel needs a workgroup size}}
  gpu.func @sizeless() kernel {
    gpu.return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>} {
  // expected-error@+1 {{a storage buffer needs the SPV_KHR_storage_buffer_storage_class extension}}
  func.func @buffer(%m: memref<4xf32>) {
    return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [], []>, #spirv.resource_limits<>>} {
  // expected-error@+1 {{the target has neither the Shader nor the Kernel capability}}
  gpu.module @kernels {}
}

// -----

func.func @not_lowered_far_enough(%x: f32, %m: memref<4xf32>) {
  // expected-error@+1 {{it has no lowering; bufferize, then run convert-linalg-to-parallel-loops}}
  linalg.add ins(%m, %m : memref<4xf32>, memref<4xf32>) outs(%m : memref<4xf32>)
  return
}
