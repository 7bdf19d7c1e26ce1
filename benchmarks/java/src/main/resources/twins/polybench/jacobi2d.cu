// A launch for each step. A thread makes four results of one column, which share their vertical neighbours.
#include "common.cuh"

constexpr int kRows = 4;

__device__ void relax(int n, const double* __restrict__ from, double* __restrict__ to) {
  const int j = 1 + blockIdx.x * blockDim.x + threadIdx.x, top = 1 + (blockIdx.y * blockDim.y + threadIdx.y) * kRows;
  if (j >= n - 1 || top >= n - 1) return;
  double column[kRows + 2];
#pragma unroll
  for (int i = 0; i < kRows + 2; ++i) column[i] = from[min(top + i - 1, n - 1) * n + j];
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    const int at = (top + i) * n + j;
    if (top + i < n - 1) to[at] = 0.2 * (column[i + 1] + from[at - 1] + from[at + 1] + column[i] + column[i + 2]);
  }
}

KERNEL(256) jacobi2d(int n, int, double* a, double* b, int step) { relax(n, step % 2 ? b : a, step % 2 ? a : b); }
