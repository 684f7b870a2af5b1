// Dispatched twice: 256 workgroups leave one partial sum each, and then one workgroup adds those.
// grids: [[256, 1, 1], [1, 1, 1]]
#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer In { float from[]; };
layout(binding = 1) writeonly buffer Out { float to[]; };
layout(binding = 2) buffer Partials { float partials[]; };
shared float tree[256];

void main() {
  uint own = gl_LocalInvocationID.x;
  bool is_last = gl_NumWorkGroups.x == 1;
  float sum = is_last ? partials[own] : 0.0;
  if (!is_last)
    for (uint i = gl_GlobalInvocationID.x; i < 4194304; i += 65536) sum += from[i];
  tree[own] = sum;
  for (uint distance = 128; distance > 0; distance /= 2) {
    barrier();
    if (own < distance) tree[own] += tree[own + distance];
  }
  if (own == 0 && is_last) to[0] = tree[0];
  if (own == 0 && !is_last) partials[gl_WorkGroupID.x] = tree[0];
}
