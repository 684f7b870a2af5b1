// Points that ran side by side would share this memory, so the nest must stay on one invocation.
func.func @main(%data: memref<40xi32>) {
  scf.forall (%i) in (40) {
    %cell = memref.alloca() : memref<i32, 3>
    %x = memref.load %data[%i] : memref<40xi32>
    memref.store %x, %cell[] : memref<i32, 3>
    %y = memref.atomic_rmw addi %x, %cell[] : (i32, memref<i32, 3>) -> i32
    %z = memref.load %cell[] : memref<i32, 3>
    memref.store %z, %data[%i] : memref<40xi32>
  }
  return
}
