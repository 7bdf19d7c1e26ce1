#include "columns.h"

void gemver(int n, double alpha, double beta, const double* restrict u1, const double* restrict v1,
            const double* restrict u2, const double* restrict v2, const double* restrict y, const double* restrict z,
            double a[restrict n][n], double* restrict x, double* restrict w) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) a[i][j] += u1[i] * v1[j] + u2[i] * v2[j];
  DOWN_COLUMNS(j, n, i, n, x[i] += beta * a[j][i] * y[j])
  for (int i = 0; i < n; ++i) x[i] += z[i];
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) w[i] += alpha * a[i][j] * x[j];
}
