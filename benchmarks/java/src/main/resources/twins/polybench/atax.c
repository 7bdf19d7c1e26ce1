#include "columns.h"

void atax(int m, int n, const float a[restrict m][n], const float* restrict x, float* restrict ax, float* restrict y) {
#pragma omp parallel for
  for (int i = 0; i < m; ++i) {
    ax[i] = 0;
    for (int j = 0; j < n; ++j) ax[i] += a[i][j] * x[j];
  }
  for (int j = 0; j < n; ++j) y[j] = 0;
  DOWN_COLUMNS(i, m, j, n, y[j] += a[i][j] * ax[i])
}
