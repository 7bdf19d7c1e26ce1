// A thread makes 4 x 8 results in registers, and reads each row of their window once.
#include "common.cuh"

constexpr int kRadius = 2;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kRows = 8;

KERNEL(128)
convolution(const float* __restrict__ image, const float* __restrict__ filter, float* __restrict__ result, int width,
            int height) {
  const int x = (blockIdx.x * blockDim.x + threadIdx.x) * 4, top = (blockIdx.y * blockDim.y + threadIdx.y) * kRows;
  float weights[kSide * kSide];
#pragma unroll
  for (int i = 0; i < kSide * kSide; ++i) weights[i] = filter[i];

  float sums[kRows][4] = {};
#pragma unroll
  for (int line = 0; line < kRows + 2 * kRadius; ++line) {
    const int row = top + line - kRadius;
    const bool inside = row >= 0 && row < height;
    const float* at = image + row * width + x;
    const float2 left = inside && x > 0 ? *reinterpret_cast<const float2*>(at - 2) : float2{};
    const float4 middle = inside ? *reinterpret_cast<const float4*>(at) : float4{};
    const float2 right = inside && x + 4 < width ? *reinterpret_cast<const float2*>(at + 4) : float2{};
    const float window[] = {left.x, left.y, middle.x, middle.y, middle.z, middle.w, right.x, right.y};
#pragma unroll
    for (int v = 0; v < kSide; ++v) {
      const int y = line - v;
      if (y < 0 || y >= kRows) continue;
#pragma unroll
      for (int u = 0; u < kSide; ++u) {
#pragma unroll
        for (int i = 0; i < 4; ++i) sums[y][i] += weights[v * kSide + u] * window[i + u];
      }
    }
  }
#pragma unroll
  for (int y = 0; y < kRows; ++y) {
    *reinterpret_cast<float4*>(result + (top + y) * width + x) = {sums[y][0], sums[y][1], sums[y][2], sums[y][3]};
  }
}
