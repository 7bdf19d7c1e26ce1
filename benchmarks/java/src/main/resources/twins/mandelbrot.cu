// A warp covers 8 x 4 pixels, which diverge less than a line of 32.
#include "common.cuh"

constexpr int kMostSteps = 256;

KERNEL(128) mandelbrot(float* __restrict__ image, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float real = 3.0f * x / n - 2, imaginary = 3.0f * y / n - 1.5f;
  float zr = 0, zi = 0;
  int steps = 0;
#pragma unroll 8
  for (; steps < kMostSteps; ++steps) {
    if (!(zr * zr + zi * zi <= 4)) break;
    const float next = zr * zr - zi * zi + real;
    zi = 2 * zr * zi + imaginary;
    zr = next;
  }
  image[y * n + x] = steps * (1.0f / kMostSteps);
}
