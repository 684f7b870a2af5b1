// The length of a vector.

func.func @length() -> f32 {
  %v = arith.constant dense<[1.0, 2.0, 2.0, 4.0, 12.0]> : vector<5xf32>
  %squares = arith.mulf %v, %v : vector<5xf32>
  %sum = vector.reduction <add>, %squares : vector<5xf32> into f32
  %length = math.sqrt %sum : f32
  return %length : f32
}
