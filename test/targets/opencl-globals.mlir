// A global that changes is a variable of the program. Its first bytes are the CPU's, whatever holds them.

// REQUIRES: opencl
// RUN: spirvify check --target opencl --device= %s
// RUN: spirvify check --target opencl --via llvm %s

memref.global "private" @halves : memref<3xf16> = dense<[0.5, -3.0, 7.0]>
memref.global "private" @odd : memref<3xi24> = dense<[-5, 6, 70000]>

func.func @main(%floats: memref<3xf16>, %ints: memref<3xi24>) {
  %c1 = arith.constant 1 : index
  %halves = memref.get_global @halves : memref<3xf16>
  %odd = memref.get_global @odd : memref<3xi24>
  %x = memref.load %floats[%c1] : memref<3xf16>
  memref.store %x, %halves[%c1] : memref<3xf16>
  memref.copy %halves, %floats : memref<3xf16> to memref<3xf16>
  memref.copy %odd, %ints : memref<3xi24> to memref<3xi24>
  return
}
