// softmax(Q K^T / sqrt(64)) V, for four heads.
!heads = tensor<4x128x64xf32>
!scores = tensor<4x128x128xf32>

func.func @main(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %transposed_shape = tensor.empty() : tensor<4x64x128xf32>
  %transposed = linalg.transpose ins(%k : !heads) outs(%transposed_shape : tensor<4x64x128xf32>) permutation = [0, 2, 1]
  %no_scores = arith.constant dense<0.0> : !scores
  %scores = linalg.batch_matmul ins(%q, %transposed : !heads, tensor<4x64x128xf32>) outs(%no_scores : !scores) -> !scores
  %scale = arith.constant dense<0.125> : !scores
  %scaled = arith.mulf %scores, %scale : !scores
  %weights_shape = tensor.empty() : !scores
  %weights = linalg.softmax dimension(2) ins(%scaled : !scores) outs(%weights_shape : !scores) -> !scores
  %zeros = arith.constant dense<0.0> : !heads
  %result = linalg.batch_matmul ins(%weights, %v : !scores, !heads) outs(%zeros : !heads) -> !heads
  return %result : !heads
}
