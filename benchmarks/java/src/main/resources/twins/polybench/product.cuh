// C = alpha A B + beta C, with 64 x 64 results to a block and 4 x 4 to a thread. Each sum runs over k in order.
#pragma once

#include "common.cuh"

constexpr int kThreads = 256;
constexpr int kTile = 64;
constexpr int kSide = 16;  // of a block's threads, and the depth of a tile
constexpr int kEach = kTile / kSide;

// If kSymmetric, `b` holds the transpose of B, and only the lower triangle of C changes.
template <bool kSymmetric, class T>
__device__ void product(int n, int m, int p, T alpha, T beta, const T* __restrict__ a, const T* __restrict__ b,
                        T* __restrict__ c) {
  __shared__ T tileA[kSide][kTile + 1], tileB[kSide][kTile + 1];
  const int x = threadIdx.x % kSide, y = threadIdx.x / kSide, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  if (kSymmetric && left > top) return;
  const auto resultOf = [&](int r) -> T* {
    const int i = top + y + r / kEach * kSide, j = left + x + r % kEach * kSide;
    return i < n && j < (kSymmetric ? i + 1 : m) ? c + i * m + j : nullptr;
  };

  T sums[kEach * kEach] = {};
#pragma unroll
  for (int r = 0; r < kEach * kEach; ++r) {
    if (const T* result = resultOf(r)) sums[r] = beta * *result;
  }
  for (int start = 0; start < p; start += kSide) {
#pragma unroll
    for (int offset = 0; offset < kTile; offset += kSide) {
      const int i = y + offset, j = (kSymmetric ? y : x) + offset, k = kSymmetric ? x : y;
      tileA[x][i] = top + i < n && start + x < p ? alpha * a[(top + i) * p + start + x] : 0;
      const int at = kSymmetric ? (left + j) * p + start + k : (start + k) * m + left + j;
      tileB[k][j] = left + j < m && start + k < p ? b[at] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kSide; ++k) {
#pragma unroll
      for (int r = 0; r < kEach * kEach; ++r) {
        sums[r] += tileA[k][y + r / kEach * kSide] * tileB[k][x + r % kEach * kSide];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int r = 0; r < kEach * kEach; ++r) {
    if (T* result = resultOf(r)) *result = sums[r];
  }
}
