// grids: [[6, 24, 1]]
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) writeonly buffer C { vec4 c[]; };
const uint N = 384;

void main() {
  uint i = gl_GlobalInvocationID.y, j = gl_GlobalInvocationID.x;
  vec4 sum = vec4(0.0);
  for (uint k = 0; k < N; ++k) sum += a[i * N + k] * b[k * (N / 4) + j];
  c[i * (N / 4) + j] = sum;
}
