// Each quarter is lost beside 2^23, but a driver that gathers the three constants first adds one.
// input 0: 8388608
// expect 0: 8388608
// tolerance: 0
func.func private @add_quarter(%x: f32) -> f32 {
  %quarter = arith.constant 0.25 : f32
  %sum = arith.addf %x, %quarter : f32
  return %sum : f32
}

func.func @main(%cell: memref<f32>) {
  %x = memref.load %cell[] : memref<f32>
  %once = call @add_quarter(%x) : (f32) -> f32
  %twice = call @add_quarter(%once) : (f32) -> f32
  %thrice = call @add_quarter(%twice) : (f32) -> f32
  memref.store %thrice, %cell[] : memref<f32>
  return
}
