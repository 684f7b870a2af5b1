// grids: [[2048, 1, 1]]
#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
  for (uint n = 0, i = gl_WorkGroupID.x * 2048 + gl_LocalInvocationID.x; n < 8; ++n, i += 256)
  y[i] = 2.5 * x[i] + y[i];
}
