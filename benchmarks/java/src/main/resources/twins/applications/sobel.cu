// A thread makes eight results of one column. The filter is separable, so it keeps two numbers for each row.
#include "common.cuh"

constexpr int kRows = 8;

KERNEL(256) sobel(int h, int w, const unsigned char* __restrict__ image, unsigned char* __restrict__ edges) {
  const int x = 1 + blockIdx.x * blockDim.x + threadIdx.x, top = 1 + (blockIdx.y * blockDim.y + threadIdx.y) * kRows;
  if (x >= w - 1 || top >= h - 1) return;
  int slope[kRows + 2], smooth[kRows + 2];
#pragma unroll
  for (int i = 0; i < kRows + 2; ++i) {
    const unsigned char* at = image + min(top + i - 1, h - 1) * w + x;
    slope[i] = at[1] - at[-1];
    smooth[i] = at[-1] + 2 * at[0] + at[1];
  }
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    const int gx = slope[i] + 2 * slope[i + 1] + slope[i + 2], gy = smooth[i + 2] - smooth[i];
    if (top + i < h - 1) edges[(top + i) * w + x] = min(255, abs(gx) + abs(gy));
  }
}
