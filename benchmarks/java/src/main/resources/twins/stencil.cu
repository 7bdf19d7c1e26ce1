// A thread makes 4 x 4 results from six rows in registers.
#include "common.cuh"

constexpr int kRows = 4;

KERNEL(128) stencil(const float* __restrict__ grid, float* __restrict__ next, int n) {
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * 4, top = (blockIdx.y * blockDim.y + threadIdx.y) * kRows;
  const bool first = x == 0, last = x + 4 == n;
  float4 lines[kRows + 2];
#pragma unroll
  for (int i = 0; i < kRows + 2; ++i) {
    lines[i] = *reinterpret_cast<const float4*>(grid + min(max(top + i - 1, 0), n - 1) * n + x);
  }
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    const int y = top + i, at = y * n + x;
    if (y == 0 || y == n - 1) continue;
    const float4 up = lines[i], here = lines[i + 1], down = lines[i + 2];
    const float4 mean = {
        0.2f * (here.x + grid[at - 1] + here.y + up.x + down.x), 0.2f * (here.y + here.x + here.z + up.y + down.y),
        0.2f * (here.z + here.y + here.w + up.z + down.z), 0.2f * (here.w + here.z + grid[at + 4] + up.w + down.w)};
    if (first || last) {
      if (!first) next[at] = mean.x;
      next[at + 1] = mean.y;
      next[at + 2] = mean.z;
      if (!last) next[at + 3] = mean.w;
    } else {
      *reinterpret_cast<float4*>(next + at) = mean;
    }
  }
}
