// The three tasks, fused by hand.
#include "common.cuh"

KERNEL(256)
chain(const float4* __restrict__ x, const float4* __restrict__ y, float4* __restrict__ result, int n, float factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) result[i] = map(x[i], y[i], [=](float a, float b) { return javaMax(factor * a + b, 0); });
}
