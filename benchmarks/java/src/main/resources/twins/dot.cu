#include "reduce.cuh"

KERNEL(kThreads) dot(const float4* __restrict__ x, const float4* __restrict__ y, float* __restrict__ result, int n) {
  float total = 0;
#pragma unroll 4
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n / 4; i += gridDim.x * kThreads) {
    total = addProducts(total, x[i], y[i]);
  }
  gridSum(total, result);
}
