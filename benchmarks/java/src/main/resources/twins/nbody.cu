// A thread for each body; the others pass through shared memory, a tile at a time.
#include "common.cuh"

constexpr int kTile = 128;
constexpr float kSoftening = 0.01f;

KERNEL(kTile) nbody(const float4* __restrict__ bodies, float3* __restrict__ acceleration, int n) {
  __shared__ float4 tile[kTile];
  const int i = blockIdx.x * kTile + threadIdx.x;
  const float4 self = bodies[i];
  float3 sum = {0, 0, 0};
  for (int start = 0; start < n; start += kTile) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < kTile; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + kSoftening);
      const float pull = other.w * inverse * inverse * inverse;
      sum.x += pull * dx;
      sum.y += pull * dy;
      sum.z += pull * dz;
    }
    __syncthreads();
  }
  acceleration[i] = sum;
}
