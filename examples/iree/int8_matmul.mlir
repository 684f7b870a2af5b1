// Signed bytes, summed in 32 bits.
func.func @main(%a: tensor<128x256xi8>, %b: tensor<256x128xi8>) -> tensor<128x128xi32> {
  %zeros = arith.constant dense<0> : tensor<128x128xi32>
  %product = linalg.matmul ins(%a, %b : tensor<128x256xi8>, tensor<256x128xi8>)
                           outs(%zeros : tensor<128x128xi32>) -> tensor<128x128xi32>
  return %product : tensor<128x128xi32>
}
