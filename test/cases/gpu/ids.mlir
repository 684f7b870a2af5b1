// Every id and size, in a kernel and in a function that it calls. The workgroup size comes from the launch.
// subgroups: 8
// grid: 2 3 2
// expect 0: 1 2 1  3 1 2  7 5 5  2 3 2  4 2 3  7 2 3 8
module attributes {gpu.container_module} {
  gpu.module @device {
    func.func @sizes() -> (index, index, index) {
      %x = gpu.block_dim x
      %y = gpu.block_dim y
      %z = gpu.block_dim z
      return %x, %y, %z : index, index, index
    }
    gpu.func @main(%out: memref<19xi32>) kernel {
      %bx = gpu.block_id x
      %by = gpu.block_id y
      %bz = gpu.block_id z
      %tx = gpu.thread_id x
      %ty = gpu.thread_id y
      %tz = gpu.thread_id z
      %gx = gpu.global_id x
      %gy = gpu.global_id y
      %gz = gpu.global_id z
      %nx = gpu.grid_dim x
      %ny = gpu.grid_dim y
      %nz = gpu.grid_dim z
      %s:3 = func.call @sizes() : () -> (index, index, index)
      %lane = gpu.lane_id
      %subgroup = gpu.subgroup_id : index
      %subgroups = gpu.num_subgroups : index
      %width = gpu.subgroup_size : index
      %all = vector.from_elements %bx, %by, %bz, %tx, %ty, %tz, %gx, %gy, %gz, %nx, %ny, %nz, %s#0, %s#1, %s#2,
          %lane, %subgroup, %subgroups, %width : vector<19xindex>
      %numbers = arith.index_cast %all : vector<19xindex> to vector<19xi32>
      affine.if affine_set<()[x, y, z] : (x == 7, y == 5, z == 5)>()[%gx, %gy, %gz] {
        %c0 = arith.constant 0 : index
        vector.store %numbers, %out[%c0] : memref<19xi32>, vector<19xi32>
      }
      gpu.return
    }
  }
  func.func @host(%out: memref<19xi32>) {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    gpu.launch_func @device::@main blocks in (%c2, %c3, %c2) threads in (%c4, %c2, %c3) args(%out : memref<19xi32>)
    return
  }
}
