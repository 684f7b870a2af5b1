// RUN: mlir-opt --allow-unregistered-dialect --convert-to-spirv=keep-dialects=mine,math --split-input-file \
// RUN:   --verify-diagnostics %s | FileCheck %s

// CHECK: "mine.table"()
"mine.table"() : () -> ()

// CHECK-LABEL: spirv.func @numbers(
// CHECK-SAME:    %[[LOW:.*]]: vector<4xf32>, %[[HIGH:.*]]: vector<4xf32>, %[[N:.*]]: i32, %[[X:.*]]: f32
// CHECK:         %[[WIDE:.*]] = builtin.unrealized_conversion_cast %[[LOW]], %[[HIGH]] : {{.*}} to vector<8xf32>
// CHECK:         %[[INDEX:.*]] = builtin.unrealized_conversion_cast %[[N]] : i32 to index
// CHECK:         %[[MIXED:.*]] = "mine.mix"(%[[WIDE]], %[[INDEX]]) {mode = 3 : i64}
// CHECK:         %[[PARTS:.*]]:2 = builtin.unrealized_conversion_cast %[[MIXED]]
// CHECK:         spirv.CompositeExtract %[[PARTS]]#1[1 : i32]
// CHECK:         math.exp %[[X]] : f32
// CHECK:         spirv.FAdd
func.func @numbers(%v: vector<8xf32>, %n: index, %x: f32) -> f32 {
  %mixed = "mine.mix"(%v, %n) {mode = 3} : (vector<8xf32>, index) -> vector<8xf32>
  %lane = vector.extract %mixed[5] : f32 from vector<8xf32>
  %power = math.exp %x : f32
  %sum = arith.addf %lane, %power : f32
  return %sum : f32
}

// CHECK-LABEL: spirv.func @regions(
// CHECK-SAME:    %[[QUEUE:.*]]: !mine.queue, %[[BUFFER:.*]]: !spirv.ptr<{{.*}}>, %[[SIZE:.*]]: i32
// CHECK:         %[[MEMREF:.*]] = builtin.unrealized_conversion_cast %[[BUFFER]], %[[SIZE]] : {{.*}} to memref<?xf32>
// CHECK:         %[[TOKEN:.*]] = "mine.each"(%[[QUEUE]], %[[MEMREF]])
// CHECK:         ^bb0(%{{.*}}: index):
// CHECK:           spirv.IMul
// CHECK:           "mine.yield"(%{{.*}}) : (index)
// CHECK:         "mine.wait"(%[[TOKEN]])
func.func @regions(%queue: !mine.queue, %buffer: memref<?xf32>) {
  %token = "mine.each"(%queue, %buffer) ({
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    "mine.yield"(%square) : (index) -> ()
  }) : (!mine.queue, memref<?xf32>) -> !mine.token<1>
  "mine.wait"(%token) : (!mine.token<1>) -> ()
  return
}

// -----

func.func @refused(%choice: i1) {
  // expected-error @+1 {{a kept op cannot make a memref}}
  %buffer = "mine.allocate"() : () -> memref<4xf32>
  // expected-error @+1 {{it has no lowering}}
  "theirs.op"() : () -> ()
  %token = "mine.token"() : () -> !mine.token
  // expected-error @+1 {{!mine.token}}
  %chosen = arith.select %choice, %token, %token : !mine.token
  return
}
