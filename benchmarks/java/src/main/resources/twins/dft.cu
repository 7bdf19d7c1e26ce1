// A thread for each frequency; the samples pass through shared memory, a tile at a time.
#include "common.cuh"

constexpr int kTile = 128;
constexpr float kTurn = 6.2831855f;

KERNEL(kTile)
dft(const float* __restrict__ real, const float* __restrict__ imaginary, float* __restrict__ outReal,
    float* __restrict__ outImaginary, int n) {
  __shared__ float2 tile[kTile];
  const int k = blockIdx.x * kTile + threadIdx.x;
  float sumReal = 0, sumImaginary = 0;
  for (int start = 0; start < n; start += kTile) {
    tile[threadIdx.x] = {real[start + threadIdx.x], imaginary[start + threadIdx.x]};
    __syncthreads();
#pragma unroll 4
    for (int t = 0; t < kTile; ++t) {
      float sine, cosine;
      sincosf(kTurn * (start + t) * k / n, &sine, &cosine);
      const float2 sample = tile[t];
      sumReal += sample.x * cosine + sample.y * sine;
      sumImaginary += sample.y * cosine - sample.x * sine;
    }
    __syncthreads();
  }
  outReal[k] = sumReal;
  outImaginary[k] = sumImaginary;
}
