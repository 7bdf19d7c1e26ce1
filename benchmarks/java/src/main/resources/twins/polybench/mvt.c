#include "columns.h"

void mvt(int n, const double a[restrict n][n], const double* restrict y1, const double* restrict y2,
         double* restrict x1, double* restrict x2) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) x1[i] += a[i][j] * y1[j];
  DOWN_COLUMNS(j, n, i, n, x2[i] += a[j][i] * y2[j])
}
