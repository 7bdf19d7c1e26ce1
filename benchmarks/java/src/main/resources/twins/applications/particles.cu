// A thread for each particle; the others pass through shared memory, a tile at a time.
#include "common.cuh"

constexpr int kTile = 64;

KERNEL(kTile)
particles(int n, double cutoff, const double* __restrict__ x, const double* __restrict__ y,
          const double* __restrict__ z, double3* __restrict__ force) {
  __shared__ double3 tile[kTile];
  // Threads beyond the last particle repeat it, and so still fill their part of the tile.
  const int i = min(blockIdx.x * kTile + threadIdx.x, n - 1);
  const double3 self = {x[i], y[i], z[i]};
  double3 sum = {0, 0, 0};
  for (int start = 0; start < n; start += kTile) {
    const int mine = min(start + threadIdx.x, n - 1);
    tile[threadIdx.x] = {x[mine], y[mine], z[mine]};
    __syncthreads();
#pragma unroll 4
    for (int j = 0; j < min(kTile, n - start); ++j) {
      const double dx = self.x - tile[j].x, dy = self.y - tile[j].y, dz = self.z - tile[j].z;
      const double r2 = dx * dx + dy * dy + dz * dz;
      if (start + j != i && r2 < cutoff * cutoff && r2 > 0.001) {
        const double s2 = 0.001 / r2, s6 = s2 * s2 * s2, push = s2 * s6 * (2 * s6 - 1);
        sum = {sum.x + push * dx, sum.y + push * dy, sum.z + push * dz};
      }
    }
    __syncthreads();
  }
  force[i] = sum;
}
