// A 3x3 convolution, then a 2x2 maximum pool.
func.func @main(%image: tensor<1x66x66x16xf32>, %filter: tensor<3x3x16x32xf32>) -> tensor<1x32x32x32xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x64x64x32xf32>
  %features = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : tensor<1x66x66x16xf32>, tensor<3x3x16x32xf32>)
                                       outs(%zeros : tensor<1x64x64x32xf32>) -> tensor<1x64x64x32xf32>
  %lowest = arith.constant dense<0xFF800000> : tensor<1x32x32x32xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %pooled = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>}
      ins(%features, %window : tensor<1x64x64x32xf32>, tensor<2x2xf32>)
      outs(%lowest : tensor<1x32x32x32xf32>) -> tensor<1x32x32x32xf32>
  return %pooled : tensor<1x32x32x32xf32>
}
