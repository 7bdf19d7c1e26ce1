// Through a padded tile of shared memory, so that both the reads and the writes are coalesced.
#include "common.cuh"

constexpr int kTile = 64;
constexpr int kLines = 16;

KERNEL(256) transpose(const float* __restrict__ matrix, float* __restrict__ result, int n) {
  __shared__ float tile[kTile][kTile + 1];
  const int x = threadIdx.x * 4, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
#pragma unroll
  for (int line = 0; line < kTile; line += kLines) {
    const int y = line + threadIdx.y;
    const float4 v = *reinterpret_cast<const float4*>(matrix + (top + y) * n + left + x);
    tile[y][x] = v.x;
    tile[y][x + 1] = v.y;
    tile[y][x + 2] = v.z;
    tile[y][x + 3] = v.w;
  }
  __syncthreads();
#pragma unroll
  for (int line = 0; line < kTile; line += kLines) {
    const int y = line + threadIdx.y;
    *reinterpret_cast<float4*>(result + (left + y) * n + top + x) = {tile[x][y], tile[x + 1][y], tile[x + 2][y],
                                                                     tile[x + 3][y]};
  }
}
