#include "columns.h"

void adi(int n, int steps, double r, double u[restrict n][n], double v[restrict n][n], double p[restrict n][n],
         double q[restrict n][n]) {
  for (int t = 0; t < steps; ++t) {
    IN_BANDS(from, to, 1, n - 1) {
      for (int i = from; i < to; ++i) p[0][i] = 0, q[0][i] = v[0][i] = v[n - 1][i] = 1;
      for (int j = 1; j < n - 1; ++j)
        for (int i = from; i < to; ++i) {
          const double pivot = 1 + 2 * r - r * p[j - 1][i];
          p[j][i] = r / pivot;
          q[j][i] = (r * (u[j][i - 1] + u[j][i + 1]) + (1 - 2 * r) * u[j][i] + r * q[j - 1][i]) / pivot;
        }
      for (int j = n - 2; j >= 1; --j)
        for (int i = from; i < to; ++i) v[j][i] = p[j][i] * v[j + 1][i] + q[j][i];
    }
#pragma omp parallel for
    for (int i = 1; i < n - 1; ++i) {
      p[i][0] = 0, q[i][0] = u[i][0] = u[i][n - 1] = 1;
      for (int j = 1; j < n - 1; ++j) {
        const double pivot = 1 + 2 * r - r * p[i][j - 1];
        p[i][j] = r / pivot;
        q[i][j] = (r * (v[i - 1][j] + v[i + 1][j]) + (1 - 2 * r) * v[i][j] + r * q[i][j - 1]) / pivot;
      }
      for (int j = n - 2; j >= 1; --j) u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}
