// Views of bytes at each offset from 0 to 7, also through a call, and at an odd constant one.

// RUN: spirvify check %s

func.func private @bump(%words: memref<2xi32>) {
  %c1 = arith.constant 1 : index
  %step = arith.constant 0x01020304 : i32
  %old = memref.load %words[%c1] : memref<2xi32>
  %new = arith.addi %old, %step : i32
  memref.store %new, %words[%c1] : memref<2xi32>
  return
}

func.func @main(%bytes: memref<32xi8>, %wide: memref<8xi64>, %halves: memref<8x3xi16>, %fixed: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  scf.for %at = %c0 to %c8 step %c1 {
    %longs = memref.view %bytes[%at][] : memref<32xi8> to memref<2xi64>
    %long = memref.load %longs[%c1] : memref<2xi64>
    memref.store %long, %wide[%at] : memref<8xi64>
    %shorts = memref.view %bytes[%at][] : memref<32xi8> to memref<8xi16>
    %three = vector.load %shorts[%c3] : memref<8xi16>, vector<3xi16>
    vector.store %three, %halves[%at, %c0] : memref<8x3xi16>, vector<3xi16>
    vector.store %three, %shorts[%c0] : memref<8xi16>, vector<3xi16>
    %words = memref.view %bytes[%at][] : memref<32xi8> to memref<2xi32>
    func.call @bump(%words) : (memref<2xi32>) -> ()
  }
  %odd = memref.view %bytes[%c3][] : memref<32xi8> to memref<i32>
  %word = memref.load %odd[] : memref<i32>
  memref.store %word, %fixed[] : memref<i32>
  return
}
