#include "columns.h"

void bicg(int n, int m, const double a[restrict n][m], const double* restrict p, const double* restrict r,
          double* restrict q, double* restrict s) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    q[i] = 0;
    for (int j = 0; j < m; ++j) q[i] += a[i][j] * p[j];
  }
  for (int j = 0; j < m; ++j) s[j] = 0;
  DOWN_COLUMNS(i, n, j, m, s[j] += r[i] * a[i][j])
}
