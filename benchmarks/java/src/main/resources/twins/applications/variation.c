#include "common.h"

void variation(int h, int w, const float image[h][w], double* total) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int y = 0; y < h - 1; ++y) {
#pragma omp simd reduction(+ : sum)
    for (int x = 0; x < w - 1; ++x) sum += fabsf(image[y][x + 1] - image[y][x]) + fabsf(image[y + 1][x] - image[y][x]);
  }
  *total = sum;
}
