// A matrix product with 4 x 16 results in registers, over a packed strip of b. Each sum still runs over k in order.
#pragma once

#include <stdlib.h>
#include <string.h>

enum { kRows = 4, kVectors = 2, kLanes = 8, kColumns = kVectors * kLanes };
typedef float Vector __attribute__((vector_size(kLanes * sizeof(float))));

static void multiply(const float* restrict a, const float* restrict b, float* restrict c, int n) {
#pragma omp parallel
  {
    Vector(*strip)[kVectors] = aligned_alloc(sizeof *strip, n * sizeof *strip);
#pragma omp for
    for (int left = 0; left < n; left += kColumns) {
      for (int k = 0; k < n; ++k) memcpy(strip[k], b + k * n + left, sizeof *strip);
      for (int top = 0; top < n; top += kRows) {
        Vector sums[kRows][kVectors] = {0};
        for (int k = 0; k < n; ++k) {
          for (int i = 0; i < kRows; ++i) {
            for (int j = 0; j < kVectors; ++j) sums[i][j] += a[(top + i) * n + k] * strip[k][j];
          }
        }
        for (int i = 0; i < kRows; ++i) memcpy(c + (top + i) * n + left, sums[i], sizeof sums[i]);
      }
    }
    free(strip);
  }
}
