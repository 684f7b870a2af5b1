// grids: [[128, 1, 1]]
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { float from[]; };
layout(binding = 1) writeonly buffer Out { float to[]; };
const uint N = 256;

void main() {
  uint row = gl_GlobalInvocationID.x * N;
  float top = -3.0e38, total = 0.0;
  for (uint j = 0; j < N; ++j) top = max(top, from[row + j]);
  for (uint j = 0; j < N; ++j) total += exp(from[row + j] - top);
  for (uint j = 0; j < N; ++j) to[row + j] = exp(from[row + j] - top) / total;
}
