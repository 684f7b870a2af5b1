// A loop in the condition of a loop, itself in a condition. Shrunk from a random program.
func.func @main(%sums: memref<16xi32>, %a: memref<5x7xi32>, %b: memref<3x9xi32>, %c: memref<4x9xi8>, %d: memref<3x5xi16>, %e: memref<3x4xi64>) {
  %v0 = arith.constant 0 : index
  %v1 = memref.load %a[%v0, %v0] : memref<5x7xi32>
  %v2 = memref.load %b[%v0, %v0] : memref<3x9xi32>
  %v3 = memref.load %c[%v0, %v0] : memref<4x9xi8>
  %v4 = memref.load %d[%v0, %v0] : memref<3x5xi16>
  %v5 = memref.load %e[%v0, %v0] : memref<3x4xi64>
  %v8 = arith.extui %v4 : i16 to i32
  %v9 = arith.constant 4 : i32
  %v10 = arith.remui %v8, %v9 : i32
  %v11 = arith.index_cast %v10 : i32 to index
  %v6, %v7 = scf.index_switch %v11 -> i8, i64 case 2 {
    %v20 = arith.constant 3 : i32
    %v21 = arith.andi %v2, %v20 : i32
    %v22 = arith.trunci %v1 : i32 to i16
    %v23 = arith.extsi %v4 : i16 to i64
    %v24 = arith.trunci %v5 : i64 to i32
    %v18, %v19 = scf.while (%v12 = %v21, %v13 = %v22, %v14 = %v23, %v15 = %v24) : (i32, i16, i64, i32) -> (i32, i64) {
      %v25 = arith.extui %v4 : i16 to i32
      %v26 = arith.minsi %v2, %v25 : i32
      %v41 = arith.constant 3 : i32
      %v42 = arith.andi %v15, %v41 : i32
      %v38, %v39, %v40 = scf.while (%v32 = %v42, %v33 = %v26, %v34 = %v12) : (i32, i32, i32) -> (i32, i16, i16) {
        %v43 = arith.extui %v26 : i32 to i128
        %v44 = arith.extsi %v26 : i32 to i128
        %v45 = arith.constant 30 : i128
        %v46 = arith.andi %v44, %v45 : i128
        %v47 = arith.constant 2 : i128
        %v48 = arith.ori %v46, %v47 : i128
        %v49 = arith.ceildivui %v43, %v48 : i128
        %v68 = arith.constant 0 : i32
        %v69 = arith.cmpi sgt, %v32, %v68 : i32
        %v70 = arith.trunci %v49 : i128 to i16
        %v71 = arith.trunci %v34 : i32 to i16
        scf.condition(%v69) %v32, %v70, %v71 : i32, i16, i16
      } do { ^bb0(%v35: i32, %v36: i16, %v37: i16):
        %v94 = arith.constant 1 : i32
        %v95 = arith.subi %v35, %v94 : i32
        scf.yield %v95, %v35, %v15 : i32, i32, i32
      }
      %v113 = arith.constant 0 : i32
      %v114 = arith.cmpi sgt, %v12, %v113 : i32
      %v115 = arith.extui %v40 : i16 to i64
      scf.condition(%v114) %v12, %v115 : i32, i64
    } do { ^bb0(%v16: i32, %v17: i64):
      %v118 = arith.constant 1 : index
      %v121 = arith.extsi %v3 : i8 to i32
      %v122 = arith.extsi %v16 : i32 to i64
      %v123 = arith.constant 2 : i32
      %v124 = arith.remui %v16, %v123 : i32
      %v125 = arith.index_cast %v124 : i32 to index
      %v126 = arith.trunci %v5 : i64 to i32
      %v127 = arith.constant 2 : i32
      %v128 = arith.remui %v126, %v127 : i32
      %v129 = arith.index_cast %v128 : i32 to index
      %v130 = arith.trunci %v5 : i64 to i32
      %v131 = arith.constant 4 : i32
      %v132 = arith.remui %v130, %v131 : i32
      %v133 = arith.index_cast %v132 : i32 to index
      %v134 = arith.constant 5 : i32
      %v135 = arith.remui %v2, %v134 : i32
      %v136 = arith.index_cast %v135 : i32 to index
      %v119, %v120 = scf.parallel (%v116, %v117) = (%v125, %v129) to (%v133, %v136) step (%v118, %v118) init (%v121, %v122) -> (i32, i64) {
        %v153 = arith.trunci %v17 : i64 to i32
        scf.reduce(%v153, %v17 : i32, i64) { ^bb0(%l: i32, %r: i32): %x = arith.xori %l, %r : i32 scf.reduce.return %x : i32 }, { ^bb0(%l: i64, %r: i64): %x = arith.xori %l, %r : i64 scf.reduce.return %x : i64 }
      }
      %v168 = arith.constant 1 : i32
      %v169 = arith.subi %v16, %v168 : i32
      %v170 = arith.trunci %v16 : i32 to i16
      %v171 = arith.extsi %v119 : i32 to i64
      scf.yield %v169, %v170, %v171, %v16 : i32, i16, i64, i32
    }
    scf.yield %v3, %v5 : i8, i64
  } case 0 {
    %v205 = arith.trunci %v1 : i32 to i8
    scf.yield %v205, %v5 : i8, i64
  } default {
    %v219 = arith.extui %v1 : i32 to i64
    scf.yield %v3, %v219 : i8, i64
  }
  return
}
