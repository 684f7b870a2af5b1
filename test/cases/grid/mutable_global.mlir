// Each invocation has its own copy of a mutable global, so this function must stay on one.
memref.global "private" @staged : memref<40xi32> = uninitialized

func.func @main(%data: memref<40xi32>) {
  %staged = memref.get_global @staged : memref<40xi32>
  affine.parallel (%i) = (0) to (40) {
    %x = affine.load %data[%i] : memref<40xi32>
    affine.store %x, %staged[39 - %i] : memref<40xi32>
  }
  memref.copy %staged, %data : memref<40xi32> to memref<40xi32>
  return
}
