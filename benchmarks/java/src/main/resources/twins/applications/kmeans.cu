// A thread keeps its point in registers. Points reach it through shared memory, where the centres also lie.
#include "common.cuh"

constexpr int kThreads = 256;
constexpr int kFeatures = 13;
constexpr int kMostCentres = 32;

KERNEL(kThreads)
kmeans(int n, int k, int, const float* __restrict__ points, const float* __restrict__ centres,
       int* __restrict__ cluster) {
  __shared__ __align__(16) float near[kMostCentres][16], staged[kThreads * kFeatures];
  const int first = blockIdx.x * kThreads, count = min(kThreads, n - first);
  for (int at = threadIdx.x; at < k * kFeatures; at += kThreads) near[at / kFeatures][at % kFeatures] = centres[at];
#pragma unroll
  for (int f = 0; f < kFeatures; ++f) {
    const int at = f * kThreads + threadIdx.x;
    if (at < count * kFeatures) staged[at] = points[first * kFeatures + at];
  }
  __syncthreads();
  if (threadIdx.x >= count) return;
  float point[kFeatures], least = 3.4028235e38f;
#pragma unroll
  for (int f = 0; f < kFeatures; ++f) point[f] = staged[threadIdx.x * kFeatures + f];
  int best = 0;
  for (int c = 0; c < k; ++c) {
    float distance = 0;
#pragma unroll
    for (int f = 0; f < kFeatures; ++f) distance += (point[f] - near[c][f]) * (point[f] - near[c][f]);
    if (distance < least) least = distance, best = c;
  }
  cluster[first + threadIdx.x] = best;
}
