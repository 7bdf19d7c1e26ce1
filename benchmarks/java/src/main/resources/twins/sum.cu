#include "reduce.cuh"

KERNEL(kThreads) sum(const float4* __restrict__ x, float* __restrict__ result, int n) {
  float total = 0;
#pragma unroll 4
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n / 4; i += gridDim.x * kThreads) {
    const float4 v = x[i];
    total += (v.x + v.y) + (v.z + v.w);
  }
  gridSum(total, result);
}
