// Two dense layers with a ReLU between them, for a batch of any size.
#matrix = affine_map<(i, j) -> (i, j)>

func.func @main(%x: tensor<?x256xf32>, %w1: tensor<256x512xf32>, %b1: tensor<512xf32>,
                %w2: tensor<512x10xf32>, %b2: tensor<10xf32>) -> tensor<?x10xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %batch = tensor.dim %x, %c0 : tensor<?x256xf32>

  %hidden_shape = tensor.empty(%batch) : tensor<?x512xf32>
  %bias1 = linalg.broadcast ins(%b1 : tensor<512xf32>) outs(%hidden_shape : tensor<?x512xf32>) dimensions = [0]
  %dense = linalg.matmul ins(%x, %w1 : tensor<?x256xf32>, tensor<256x512xf32>)
                         outs(%bias1 : tensor<?x512xf32>) -> tensor<?x512xf32>
  %hidden = linalg.generic {indexing_maps = [#matrix, #matrix], iterator_types = ["parallel", "parallel"]}
      ins(%dense : tensor<?x512xf32>) outs(%hidden_shape : tensor<?x512xf32>) {
  ^bb0(%value: f32, %unused: f32):
    %positive = arith.maximumf %value, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<?x512xf32>

  %result_shape = tensor.empty(%batch) : tensor<?x10xf32>
  %bias2 = linalg.broadcast ins(%b2 : tensor<10xf32>) outs(%result_shape : tensor<?x10xf32>) dimensions = [0]
  %result = linalg.matmul ins(%hidden, %w2 : tensor<?x512xf32>, tensor<512x10xf32>)
                          outs(%bias2 : tensor<?x10xf32>) -> tensor<?x10xf32>
  return %result : tensor<?x10xf32>
}
