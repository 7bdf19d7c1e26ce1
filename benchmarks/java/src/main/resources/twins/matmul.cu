// The textbook SGEMM: 128 x 128 results to a block and 8 x 8 to a thread, with double-buffered tiles in shared memory.
// Each sum still runs over k in order.
#include "common.cuh"

constexpr int kTile = 128;
constexpr int kHalf = kTile / 2;
constexpr int kDepth = 8;

__device__ inline float4& quadAt(float* at) { return *reinterpret_cast<float4*>(at); }
__device__ inline float4 quadAt(const float* at) { return *reinterpret_cast<const float4*>(at); }

extern "C" __global__ void __launch_bounds__(256, 2)
    matmul(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  __shared__ __align__(16) float tileA[2][kDepth][kTile + 4], tileB[2][kDepth][kTile];
  const int thread = threadIdx.x, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  const int rowA = thread / 2, depthA = thread % 2 * 4, depthB = thread / 32, columnB = thread % 32 * 4;
  // A warp covers 4 x 8 threads' results.
  const int y = (thread / 64 * 4 + thread % 32 / 8) * 4, x = (thread / 32 % 2 * 8 + thread % 8) * 4;
  a += (top + rowA) * n + depthA;
  b += depthB * n + left + columnB;

  float sums[8][8] = {};
  float4 nextA = quadAt(a), nextB = quadAt(b);
#pragma unroll 2
  for (int start = 0, side = 0; start < n; start += kDepth, side ^= 1) {
    tileA[side][depthA][rowA] = nextA.x;
    tileA[side][depthA + 1][rowA] = nextA.y;
    tileA[side][depthA + 2][rowA] = nextA.z;
    tileA[side][depthA + 3][rowA] = nextA.w;
    quadAt(&tileB[side][depthB][columnB]) = nextB;
    __syncthreads();
    if (start + kDepth < n) {
      nextA = quadAt(a += kDepth);
      nextB = quadAt(b += kDepth * n);
    }
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      const float4 upper = quadAt(&tileA[side][k][y]), lower = quadAt(&tileA[side][k][y + kHalf]);
      const float4 near = quadAt(&tileB[side][k][x]), far = quadAt(&tileB[side][k][x + kHalf]);
      const float column[] = {upper.x, upper.y, upper.z, upper.w, lower.x, lower.y, lower.z, lower.w};
      const float row[] = {near.x, near.y, near.z, near.w, far.x, far.y, far.z, far.w};
#pragma unroll
      for (int i = 0; i < 8; ++i) {
#pragma unroll
        for (int j = 0; j < 8; ++j) sums[i][j] += column[i] * row[j];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    float* at = c + (top + y + i / 4 * kHalf + i % 4) * n + left + x;
    quadAt(at) = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
    quadAt(at + kHalf) = {sums[i][4], sums[i][5], sums[i][6], sums[i][7]};
  }
}
