// grids: [[128, 128, 1]]
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer In { float from[]; };
layout(binding = 1) writeonly buffer Out { float to[]; };
const uint N = 2050;

void main() {
  uint at = (gl_GlobalInvocationID.y + 1) * N + gl_GlobalInvocationID.x + 1;
  to[at] = (from[at] + from[at - N] + from[at + N] + from[at - 1] + from[at + 1]) * 0.2;
}
