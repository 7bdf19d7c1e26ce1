#include "common.h"

void pool(int channels, int n, int window, const float image[restrict channels][2 * n - 2 + window][2 * n - 2 + window],
          float pooled[restrict channels][n][n]) {
#pragma omp parallel for collapse(2)
  for (int c = 0; c < channels; ++c) {
    for (int y = 0; y < n; ++y) {
      float* row = pooled[c][y];
      for (int x = 0; x < n; ++x) row[x] = -INFINITY;
      for (int i = 0; i < window; ++i) {
        for (int j = 0; j < window; ++j) {
          const float* from = &image[c][2 * y + i][j];
#pragma omp simd
          for (int x = 0; x < n; ++x) row[x] = from[2 * x] > row[x] ? from[2 * x] : row[x];
        }
      }
    }
  }
}
