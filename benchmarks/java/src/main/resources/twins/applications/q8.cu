// A thread block stages eight Q8_0 blocks of each of 32 rows. A warp multiplies one block of each row, a row to a lane,
// and the first warp adds the parts in order.
#include "common.cuh"

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarp;
constexpr int kShorts = 17;  // of a Q8_0 block, which is aligned to two bytes
constexpr int kWidth = kWarps * kShorts;

__device__ inline float widen(short half) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
}

KERNEL(kThreads)
q8(int rows, int columns, const short* __restrict__ weights, const float4* __restrict__ x, float* __restrict__ y) {
  __shared__ short tile[kWarp][kWidth + 2];
  __shared__ float parts[kWarps][kWarp];
  const int lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp, top = blockIdx.x * kWarp, blocks = columns / 32;
  float sum = 0;
  for (int start = 0; start < blocks; start += kWarps) {
    const int count = min(kWarps, blocks - start);
#pragma unroll
    for (int i = 0; i < kWarp; i += kWarps) {
      const short* row = weights + (min(top + i + warp, rows - 1) * blocks + start) * kShorts;
#pragma unroll
      for (int j = 0; j < kWidth; j += kWarp) {
        if (j + lane < count * kShorts) tile[i + warp][j + lane] = row[j + lane];
      }
    }
    __syncthreads();
    if (warp < count) {
      const short* block = &tile[lane][warp * kShorts];
      float part = 0;
#pragma unroll
      for (int quad = 0; quad < 8; ++quad) {
        const int low = block[1 + 2 * quad], high = block[2 + 2 * quad];
        const float4 values = make_float4((signed char)low, low >> 8, (signed char)high, high >> 8);
        part = addProducts(part, values, x[(start + warp) * 8 + quad]);
      }
      parts[warp][lane] = widen(block[0]) * part;
    }
    __syncthreads();
    for (int b = 0; warp == 0 && b < count; ++b) sum += parts[b][lane];
  }
  if (warp == 0 && top + lane < rows) y[top + lane] = sum;
}
