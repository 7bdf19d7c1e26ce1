// A block counts in shared memory, 16 bytes at a time, and then adds its bins to the result.
#include "common.cuh"

constexpr int kBins = 256;

KERNEL(kBins) clear(int, const unsigned char*, int* counts) { counts[threadIdx.x] = 0; }

KERNEL(kBins) histogram(int n, const unsigned char* __restrict__ image, int* __restrict__ counts) {
  __shared__ int own[kBins];
  own[threadIdx.x] = 0;
  __syncthreads();
  const int thread = blockIdx.x * kBins + threadIdx.x;
  for (int i = thread; i < n / 16; i += gridDim.x * kBins) {
    const uint4 piece = reinterpret_cast<const uint4*>(image)[i];
    const unsigned words[] = {piece.x, piece.y, piece.z, piece.w};
#pragma unroll
    for (int b = 0; b < 16; ++b) atomicAdd(&own[words[b / 4] >> b % 4 * 8 & 0xff], 1);
  }
  if (thread < n % 16) atomicAdd(&own[image[n - 1 - thread]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
