// From a constant lane, from a computed one, and from the first of the lanes that are active.
// subgroups: 8
// input 0: 10 11 12 13 14 15 16 17 20 21 22 23
// input 1: 0
// input 2: 3
// expect 1: 12 12 12 12 12 12 12 12 22 22 22 22
// expect 1: 13 13 13 13 13 13 13 13 23 23 23 23
// expect 1: 0 0 0 13 13 13 13 13 20 20 20 20
gpu.module @device {
  gpu.func @main(%in: memref<12xi16>, %out: memref<3x12xi16>, %lane: i32) kernel
      attributes {known_block_size = array<i32: 12, 1, 1>} {
    %two = arith.constant 2 : i32
    %t = gpu.thread_id x
    %x = memref.load %in[%t] : memref<12xi16>
    %fixed = gpu.subgroup_broadcast %x, specific_lane %two : i16
    affine.store %fixed, %out[0, symbol(%t)] : memref<3x12xi16>
    %computed = gpu.subgroup_broadcast %x, specific_lane %lane : i16
    affine.store %computed, %out[1, symbol(%t)] : memref<3x12xi16>
    affine.if affine_set<()[t] : (t >= 3)>()[%t] {
      %first = gpu.subgroup_broadcast %x, first_active_lane : i16
      affine.store %first, %out[2, symbol(%t)] : memref<3x12xi16>
    }
    gpu.return
  }
}
