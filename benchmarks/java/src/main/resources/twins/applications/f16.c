#include "applications/applications.h"

void f16(int rows, int columns, const _Float16 weights[restrict rows][columns], const float* restrict x,
         float* restrict y) {
#pragma omp parallel for
  for (int first = 0; first < rows; first += kChains) {
    float sums[kChains];
    SUM_ROWS(sums, columns, (float)weights[least(first + i, rows - 1)][j] * x[j])
    for (int i = 0; i < least(kChains, rows - first); ++i) y[first + i] = sums[i];
  }
}
