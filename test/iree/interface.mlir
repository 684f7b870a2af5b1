// RUN: mlir-opt --allow-unregistered-dialect --convert-to-spirv --split-input-file --verify-diagnostics %s \
// RUN:   | FileCheck %s

// CHECK-DAG: @push_constants : !spirv.ptr<!spirv.struct<(!spirv.array<3 x i32, stride=4> [0])>, PushConstant>
// CHECK-DAG: bind(0, 4) {non_writable} : {{.*}}rtarray<f32
// CHECK-DAG: bind(0, 1) {aliased} : {{.*}}array<8 x f32
// CHECK-DAG: bind(0, 1) {aliased} : {{.*}}array<8 x i32
// CHECK-DAG: built_in("WorkgroupId")
// CHECK-DAG: built_in("NumWorkgroups")
// CHECK-NOT: GlobalVariable
// CHECK:     spirv.func @dispatch()
// CHECK:     spirv.Constant 7 : i32
func.func @dispatch() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 7, 1]>} {
  %c0 = arith.constant 0 : index
  %first = "hal.interface.constant.load"() {ordinal = 0 : index} : () -> i32
  %third = "hal.interface.constant.load"() {ordinal = 2 : index} : () -> i32
  %sum = arith.addi %first, %third : i32
  %pushed = arith.index_castui %sum : i32 to index
  %length = "util.assume.int"(%pushed) : (index) -> index
  %input = "hal.interface.binding.subspan"(%c0, %length)
    {binding = 4 : index, descriptor_flags = 1 : i32, operandSegmentSizes = array<i32: 1, 1>} : (index, index) -> memref<?xf32>
  %floats = "hal.interface.binding.subspan"() {binding = 1 : index} : () -> memref<8xf32>
  %integers = "hal.interface.binding.subspan"() {binding = 1 : index} : () -> memref<8xi32>
  %id = "hal.interface.workgroup.id"() {dimension = 0 : index} : () -> index
  %count = "hal.interface.workgroup.count"() {dimension = 2 : index} : () -> index
  %size = "hal.interface.workgroup.size"() {dimension = 1 : index} : () -> index
  %value = memref.load %input[%id] : memref<?xf32>
  memref.store %value, %floats[%count] : memref<8xf32>
  memref.store %sum, %integers[%size] : memref<8xi32>
  return
}

// -----

func.func @refused(%offset: index) {
  // expected-error @+1 {{it has an offset or a layout}}
  %moved = "hal.interface.binding.subspan"(%offset) {binding = 0 : index, operandSegmentSizes = array<i32: 1, 0>} : (index) -> memref<8xf32>
  // expected-error @+1 {{it needs its binding}}
  %unbound = "hal.interface.binding.subspan"() : () -> memref<8xf32>
  // expected-error @+1 {{a grid has three dimensions}}
  %id = "hal.interface.workgroup.id"() {dimension = 3 : index} : () -> index
  return
}
