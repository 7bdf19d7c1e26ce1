// Blocks of 4 x 4 turn in registers and pass through a swizzled tile, so that both the reads and the writes are
// coalesced, and shared memory has no bank conflicts.
#include "common.cuh"

constexpr int kTile = 64;
constexpr int kQuads = kTile / 4;

KERNEL(256) transpose(const float4* __restrict__ matrix, float4* __restrict__ result, int n) {
  __shared__ float4 tile[kTile][kQuads];
  const unsigned x = threadIdx.x, y = threadIdx.y, width = n / 4;
  const float4* in = matrix + (blockIdx.y * kTile + 4 * y) * width + blockIdx.x * kQuads + x;
  const float4 a = in[0], b = in[width], c = in[2 * width], d = in[3 * width];
  tile[4 * x][y ^ x] = {a.x, b.x, c.x, d.x};
  tile[4 * x + 1][y ^ x] = {a.y, b.y, c.y, d.y};
  tile[4 * x + 2][y ^ x] = {a.z, b.z, c.z, d.z};
  tile[4 * x + 3][y ^ x] = {a.w, b.w, c.w, d.w};
  __syncthreads();
  float4* out = result + (blockIdx.x * kTile + 4 * y) * width + blockIdx.y * kQuads + x;
#pragma unroll
  for (int i = 0; i < 4; ++i) out[i * width] = tile[4 * y + i][x ^ y];
}
