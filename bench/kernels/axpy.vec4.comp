// grids: [[4096, 1, 1]]
#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { vec4 x[]; };
layout(binding = 1) buffer Y { vec4 y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  y[i] = 2.5 * x[i] + y[i];
}
