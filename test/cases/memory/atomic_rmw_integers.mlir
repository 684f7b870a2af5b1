// The integer kinds of memref.atomic_rmw on words and on bytes, and an f16 addition.
func.func @main(%a: memref<7xi32>, %words: memref<10x3xi32>, %word_seen: memref<7x10xi32>, %bytes: memref<10x3xi8>,
                %byte_seen: memref<7x10xi8>, %h: memref<7xf16>, %halves: memref<3xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  scf.for %t = %c0 to %c7 step %c1 {
    %k = arith.remui %t, %c3 : index
    %word = memref.load %a[%t] : memref<7xi32>
    %byte = arith.trunci %word : i32 to i8
    %wordaddi = memref.atomic_rmw addi %word, %words[%c0, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordaddi, %word_seen[%t, %c0] : memref<7x10xi32>
    %wordandi = memref.atomic_rmw andi %word, %words[%c1, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordandi, %word_seen[%t, %c1] : memref<7x10xi32>
    %wordassign = memref.atomic_rmw assign %word, %words[%c2, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordassign, %word_seen[%t, %c2] : memref<7x10xi32>
    %wordmaxs = memref.atomic_rmw maxs %word, %words[%c3, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordmaxs, %word_seen[%t, %c3] : memref<7x10xi32>
    %wordmaxu = memref.atomic_rmw maxu %word, %words[%c4, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordmaxu, %word_seen[%t, %c4] : memref<7x10xi32>
    %wordmins = memref.atomic_rmw mins %word, %words[%c5, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordmins, %word_seen[%t, %c5] : memref<7x10xi32>
    %wordminu = memref.atomic_rmw minu %word, %words[%c6, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordminu, %word_seen[%t, %c6] : memref<7x10xi32>
    %wordori = memref.atomic_rmw ori %word, %words[%c8, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordori, %word_seen[%t, %c8] : memref<7x10xi32>
    %wordxori = memref.atomic_rmw xori %word, %words[%c9, %k] : (i32, memref<10x3xi32>) -> i32
    memref.store %wordxori, %word_seen[%t, %c9] : memref<7x10xi32>
    %byteaddi = memref.atomic_rmw addi %byte, %bytes[%c0, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %byteaddi, %byte_seen[%t, %c0] : memref<7x10xi8>
    %byteandi = memref.atomic_rmw andi %byte, %bytes[%c1, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %byteandi, %byte_seen[%t, %c1] : memref<7x10xi8>
    %byteassign = memref.atomic_rmw assign %byte, %bytes[%c2, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %byteassign, %byte_seen[%t, %c2] : memref<7x10xi8>
    %bytemaxs = memref.atomic_rmw maxs %byte, %bytes[%c3, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %bytemaxs, %byte_seen[%t, %c3] : memref<7x10xi8>
    %bytemaxu = memref.atomic_rmw maxu %byte, %bytes[%c4, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %bytemaxu, %byte_seen[%t, %c4] : memref<7x10xi8>
    %bytemins = memref.atomic_rmw mins %byte, %bytes[%c5, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %bytemins, %byte_seen[%t, %c5] : memref<7x10xi8>
    %byteminu = memref.atomic_rmw minu %byte, %bytes[%c6, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %byteminu, %byte_seen[%t, %c6] : memref<7x10xi8>
    %byteori = memref.atomic_rmw ori %byte, %bytes[%c8, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %byteori, %byte_seen[%t, %c8] : memref<7x10xi8>
    %bytexori = memref.atomic_rmw xori %byte, %bytes[%c9, %k] : (i8, memref<10x3xi8>) -> i8
    memref.store %bytexori, %byte_seen[%t, %c9] : memref<7x10xi8>
    %half = memref.load %h[%t] : memref<7xf16>
    %old = memref.atomic_rmw addf %half, %halves[%k] : (f16, memref<3xf16>) -> f16
    memref.store %old, %h[%t] : memref<7xf16>
  }
  return
}
