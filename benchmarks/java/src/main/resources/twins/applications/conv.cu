// A thread makes four rows of one column for eight filters, whose weights lie in shared memory.
#include "common.cuh"

constexpr int kRows = 4;
constexpr int kFilters = 8;
constexpr int kTaps = 9;
constexpr int kMostChannels = 72;
constexpr int kThreads = 128;

KERNEL(kThreads)
conv(int filters, int channels, int n, const float* __restrict__ image, const float* __restrict__ weights,
     const float* __restrict__ bias, float* __restrict__ maps) {
  __shared__ __align__(16) float near[kMostChannels * kTaps][kFilters];
  const int first = blockIdx.y * kFilters, side = n + 2, thread = blockIdx.x * kThreads + threadIdx.x;
  for (int at = threadIdx.x; at < channels * kTaps * kFilters; at += kThreads) {
    const int f = at % kFilters, tap = at / kFilters;
    near[tap][f] = weights[min(first + f, filters - 1) * channels * kTaps + tap];
  }
  __syncthreads();
  if (thread / n * kRows >= n) return;
  // The last rows overlap those before, which get the same results twice.
  const int x = thread % n, top = min(thread / n * kRows, n - kRows);
  float sums[kFilters * kRows];
#pragma unroll
  for (int r = 0; r < kFilters * kRows; ++r) sums[r] = bias[min(first + r / kRows, filters - 1)];
  for (int c = 0; c < channels; ++c) {
    const float* corner = image + (c * side + top) * side + x;
#pragma unroll
    for (int tap = 0; tap < kTaps; ++tap) {
#pragma unroll
      for (int r = 0; r < kFilters * kRows; ++r) {
        sums[r] += corner[(r % kRows + tap / 3) * side + tap % 3] * near[c * kTaps + tap][r / kRows];
      }
    }
  }
#pragma unroll
  for (int r = 0; r < kFilters * kRows; ++r) {
    if (first + r / kRows < filters) maps[((first + r / kRows) * n + top + r % kRows) * n + x] = javaMax(sums[r], 0);
  }
}
