#include "applications/applications.h"

void layernorm(int rows, int width, const float x[restrict rows][width], const float* restrict gain,
               const float* restrict bias, float y[restrict rows][width]) {
#pragma omp parallel for
  for (int first = 0; first < rows; first += kChains) {
    const float* row[kChains];
    float means[kChains], squares[kChains];
    for (int i = 0; i < kChains; ++i) row[i] = x[least(first + i, rows - 1)];
    SUM_ROWS(means, width, row[i][j])
    for (int i = 0; i < kChains; ++i) means[i] /= width;
    SUM_ROWS(squares, width, (row[i][j] - means[i]) * (row[i][j] - means[i]))
    for (int i = 0; i < least(kChains, rows - first); ++i) {
      const float mean = means[i], scale = 1 / sqrtf(squares[i] / width + 1e-5f);
#pragma omp simd
      for (int j = 0; j < width; ++j) y[first + i][j] = (row[i][j] - mean) * scale * gain[j] + bias[j];
    }
  }
}
