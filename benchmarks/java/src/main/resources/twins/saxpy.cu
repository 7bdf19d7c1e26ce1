#include "common.cuh"

KERNEL(256)
saxpy(const float4* __restrict__ x, const float4* __restrict__ y, float4* __restrict__ result, int n, float alpha) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) result[i] = map(x[i], y[i], [=](float a, float b) { return alpha * a + b; });
}
