!rows = memref<8192x256xf32>
func.func @main(%in: !rows, %out: !rows) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 8192 : index
  %columns = arith.constant 256 : index
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant -3.0e38 : f32
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    %top = scf.for %j = %c0 to %columns step %c1 iter_args(%so_far = %lowest) -> f32 {
      %x = memref.load %in[%i, %j] : !rows
      %next = arith.maxnumf %so_far, %x : f32
      scf.yield %next : f32
    }
    %total = scf.for %j = %c0 to %columns step %c1 iter_args(%so_far = %zero) -> f32 {
      %x = memref.load %in[%i, %j] : !rows
      %below = arith.subf %x, %top : f32
      %power = math.exp %below : f32
      %next = arith.addf %so_far, %power : f32
      scf.yield %next : f32
    }
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %in[%i, %j] : !rows
      %below = arith.subf %x, %top : f32
      %power = math.exp %below : f32
      %share = arith.divf %power, %total : f32
      memref.store %share, %out[%i, %j] : !rows
    }
  }
  return
}
