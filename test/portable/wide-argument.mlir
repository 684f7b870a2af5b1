// An index argument that does not fit is an error, and is not cut.

// RUN: not spirvify run %s 5000000000 zeros -o 1=%t.npy 2>&1 | FileCheck %s
// CHECK: argument 0 is 5000000000, which does not fit a 32-bit index
// RUN: spirvify run --use-64bit-index --target device %s 5000000000 zeros -o 1=%t.npy
// RUN: tail -c 8 %t.npy | od -An -td8 | grep -w 5000000000

func.func @main(%number: index, %out: memref<i64>) {
  %wide = arith.index_cast %number : index to i64
  memref.store %wide, %out[] : memref<i64>
  return
}
