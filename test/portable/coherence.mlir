// A kernel's buffers are coherent just if a barrier or an atomic can follow one of its stores.

// RUN: spirvify %s --emit-mlir -o - | FileCheck %s
// RUN: spirvify %s -o - | spirv-dis | grep -c Coherent | grep -x 5

gpu.module @kernels {
  // CHECK: @after_barrier_arg_0 bind(0, 0) {aliased} :
  gpu.func @after_barrier(%data: memref<i32>, %x: i32) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    gpu.barrier
    memref.store %x, %data[] : memref<i32>
    gpu.return
  }

  // CHECK: @one_atomic_arg_0 bind(0, 0) {aliased} :
  gpu.func @one_atomic(%count: memref<i32>, %x: i32) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %old = memref.atomic_rmw addi %x, %count[] : (i32, memref<i32>) -> i32
    gpu.return
  }

  // CHECK: @before_barrier_arg_0 bind(0, 0) {aliased, coherent} :
  gpu.func @before_barrier(%data: memref<i32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %one = arith.constant 1 : i32
    memref.store %one, %data[] : memref<i32>
    gpu.barrier
    gpu.return
  }

  // CHECK: @before_atomic_arg_0 bind(0, 0) {aliased, coherent} :
  // CHECK: @before_atomic_arg_1 bind(0, 1) {aliased, coherent} :
  gpu.func @before_atomic(%data: memref<i32>, %flag: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %one = arith.constant 1 : i32
    memref.store %one, %data[] : memref<i32>
    %old = memref.atomic_rmw addi %one, %flag[] : (i32, memref<i32>) -> i32
    gpu.return
  }

  // CHECK: @next_round_arg_0 bind(0, 0) {aliased, coherent} :
  gpu.func @next_round(%data: memref<4xindex>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    affine.for %i = 0 to 4 {
      gpu.barrier
      memref.store %i, %data[%i] : memref<4xindex>
    }
    gpu.return
  }

  func.func @wait() {
    gpu.barrier
    return
  }
  // CHECK: @in_a_helper_arg_0 bind(0, 0) {aliased, coherent} :
  gpu.func @in_a_helper(%data: memref<i32>) kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %one = arith.constant 1 : i32
    memref.store %one, %data[] : memref<i32>
    func.call @wait() : () -> ()
    gpu.return
  }
}
