// grids: [[128, 128, 1]]
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer In { float from[]; };
layout(binding = 1) writeonly buffer Out { float to[]; };
const uint N = 2048;

void main() {
  uint i = gl_GlobalInvocationID.y, j = gl_GlobalInvocationID.x;
  to[i * N + j] = from[j * N + i];
}
