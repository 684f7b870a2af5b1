// Scalars go where their spirv.interface_var_abi says. Pushed ones share the block with the dynamic sizes.

// RUN: spirvify check %s
// RUN: spirvify %s --emit-mlir -o - | FileCheck %s
// CHECK: spirv.GlobalVariable @push_constants : {{.*}}!spirv.array<5 x {{.*}}, PushConstant>
// CHECK: spirv.GlobalVariable @main_arg_{{.}} bind(0, 4) : {{.*}}, Uniform>

// RUN: spirvify %s -o %t.spv --reflect - | tr -d ' \n' | FileCheck %s --check-prefix=JSON
// JSON: "push_constants":[{"offset":0,"value":{"word":[0,0]}},{"offset":4,"value":{"dimension":[1,0]}},{"offset":8,"value":{"word":[2,0]}},{"offset":12,"value":{"word":[2,1]}},

// input 0: -3
// dynamic 1: 4
// input 2: 5000000000
// input 3: 2.5
// input 4: 7
// expect 1: -3 5000000000 25 7

gpu.module @kernels {
  gpu.func @main(%small: i8 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>},
                 %out: memref<?xi64>,
                 %large: i64 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 2), PushConstant>},
                 %half: f16 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 3), PushConstant>},
                 %uniform: i32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 4), Uniform>}) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %ten = arith.constant 10.0 : f16
    %tenfold = arith.mulf %half, %ten : f16
    %a = arith.extsi %small : i8 to i64
    %c = arith.fptosi %tenfold : f16 to i64
    %d = arith.extsi %uniform : i32 to i64
    %all = vector.from_elements %a, %large, %c, %d : vector<4xi64>
    vector.store %all, %out[%c0] : memref<?xi64>, vector<4xi64>
    gpu.return
  }
}
