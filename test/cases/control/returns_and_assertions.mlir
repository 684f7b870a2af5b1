// Several return sites with several results, an assertion that holds, and a block that is never reached.
// ints: -9 9
func.func private @classify(%x: i32) -> (i64, vector<5xi32>) {
  %zero = arith.constant 0 : i32
  %ten = arith.constant 10 : i32
  %small = arith.cmpi slt, %x, %ten : i32
  cf.assert %small, "the inputs are below ten"
  %wide = arith.extsi %x : i32 to i64
  %lanes = vector.broadcast %x : i32 to vector<5xi32>
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^early, ^check
^early:
  return %wide, %lanes : i64, vector<5xi32>
^check:
  cf.cond_br %small, ^late, ^impossible
^impossible:
  ub.unreachable
^orphan:
  cf.br ^late
^late:
  %square = arith.muli %wide, %wide : i64
  %doubled = arith.addi %lanes, %lanes : vector<5xi32>
  return %square, %doubled : i64, vector<5xi32>
}
func.func @main(%a: memref<8xi32>, %o: memref<8xi64>, %p: memref<8x5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %x = memref.load %a[%i] : memref<8xi32>
    %r:2 = func.call @classify(%x) : (i32) -> (i64, vector<5xi32>)
    memref.store %r#0, %o[%i] : memref<8xi64>
    vector.store %r#1, %p[%i, %c0] : memref<8x5xi32>, vector<5xi32>
  }
  return
}
