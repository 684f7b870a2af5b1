// The default target has no vector of eight lanes, no i8 and no function with two results.

func.func @f(%v: vector<8xi32>, %b: i8) -> (vector<8xi32>, i1) {
  %squares = arith.muli %v, %v : vector<8xi32>
  %twice = arith.addi %b, %b : i8
  %wrapped = arith.cmpi ult, %twice, %b : i8
  return %squares, %wrapped : vector<8xi32>, i1
}
