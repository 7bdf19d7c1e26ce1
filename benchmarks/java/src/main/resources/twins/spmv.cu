// A block multiplies its rows' entries side by side into shared memory; then each thread adds up one row, in order.
// Like the Java, it checks the indices that come from the data.
#include "common.cuh"

constexpr int kRows = 128;
constexpr int kChunk = 18 * kRows;

__device__ bool sawBadIndex;

KERNEL(kRows)
spmv(const int* __restrict__ starts, const int* __restrict__ columns, const float* __restrict__ values,
     const float* __restrict__ x, float* __restrict__ y, int n, int entries) {
  __shared__ float products[kChunk];
  const int top = blockIdx.x * kRows, row = top + threadIdx.x;
  const int first = max(starts[top], 0), last = min(starts[top + kRows], entries);
  const int begin = starts[row], end = starts[row + 1];
  bool bad = begin < first || end > last;
  float sum = 0;
  for (int chunk = first; chunk < last; chunk += kChunk) {
    const int count = min(kChunk, last - chunk);
#pragma unroll 4
    for (int k = threadIdx.x; k < count; k += kRows) {
      const unsigned column = columns[chunk + k];
      bad |= column >= n;
      products[k] = values[chunk + k] * x[min(column, n - 1u)];
    }
    __syncthreads();
    for (int k = max(begin - chunk, 0); k < min(end - chunk, count); ++k) sum += products[k];
    __syncthreads();
  }
  if (bad) sawBadIndex = true;
  y[row] = sum;
}
