// A block owns 32 sums. All its threads fetch the next terms with coalesced reads, while its first warp adds up those
// before, a sum to a lane.
#include "common.cuh"

constexpr int kThreads = 256;

template <bool kAlongRows>
__device__ void multiply(int count, int length, const float* __restrict__ a, const float* __restrict__ x,
                         float* __restrict__ y) {
  __shared__ float terms[kThreads][kWarp + 1];
  const int first = blockIdx.x * kWarp, lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
  const auto sumOf = [&](int r) { return kAlongRows ? r : lane; };
  const auto termOf = [&](int r) { return kAlongRows ? int(threadIdx.x) : warp * kWarp + r; };
  float ahead[kWarp], sum = 0;
  const auto fetch = [&](int start) {
#pragma unroll
    for (int r = 0; r < kWarp; ++r) {
      const int i = min(first + sumOf(r), count - 1), k = min(start + termOf(r), length - 1);
      ahead[r] = a[kAlongRows ? i * length + k : k * count + i] * x[k];
    }
  };

  fetch(0);
  for (int start = 0; start < length; start += kThreads) {
#pragma unroll
    for (int r = 0; r < kWarp; ++r) terms[termOf(r)][sumOf(r)] = ahead[r];
    __syncthreads();
    if (start + kThreads < length) fetch(start + kThreads);
    if (warp == 0) {
#pragma unroll 16
      for (int k = 0; k < min(kThreads, length - start); ++k) sum += terms[k][lane];
    }
    __syncthreads();
  }
  if (warp == 0 && first + lane < count) y[first + lane] = sum;
}

KERNEL(kThreads) rows(int m, int n, const float* a, const float* x, float* ax, float*) {
  multiply<true>(m, n, a, x, ax);
}

KERNEL(kThreads) columns(int m, int n, const float* a, const float*, const float* ax, float* y) {
  multiply<false>(n, m, a, ax, y);
}
