// All invocations of all workgroups see one global, which starts with its initial value. Its buffer comes after
// the kernel's own bindings.

// RUN: spirvify check %s
// RUN: spirvify %s -o %t.spv --reflect - | tr -d ' \n' | FileCheck %s
// CHECK: "scratch":[{"type":"memref<3xi16>","bytes":8,"initial":[131073,{{[0-9]+}}]},{"type":"memref<2xi32>","bytes":8,"initial":[100]}]
// CHECK-SAME: {"set":0,"binding":5,"argument":0,"field_count":0},{"set":0,"binding":6,"scratch":0,"field_count":0},{"set":0,"binding":7,"scratch":1,

// grid: 3 1 1
// input 0: 0
// expect 0: 111 3

gpu.module @kernels {
  memref.global "private" @table : memref<3xi16> = dense<[1, 2, 3]>
  memref.global "private" @counts : memref<2xi32> = dense<100>

  func.func @take_ticket() -> i32 {
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %counts = memref.get_global @counts : memref<2xi32>
    %ticket = memref.atomic_rmw addi %one, %counts[%c1] : (i32, memref<2xi32>) -> i32
    return %ticket : i32
  }

  gpu.func @main(%out: memref<2xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 5)>}) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %ticket = func.call @take_ticket() : () -> i32
    %last = memref.atomic_rmw maxs %ticket, %out[%c0] : (i32, memref<2xi32>) -> i32
    %table = memref.get_global @table : memref<3xi16>
    %entry = memref.load %table[%c2] : memref<3xi16>
    %wide = arith.extsi %entry : i16 to i32
    %most = memref.atomic_rmw maxs %wide, %out[%c1] : (i32, memref<2xi32>) -> i32
    gpu.return
  }
}
