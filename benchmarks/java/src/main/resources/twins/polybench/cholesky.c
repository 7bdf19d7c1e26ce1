#include <math.h>

void cholesky(int n, double a[restrict n][n]) {
  for (int j = 0; j < n; ++j) {
    for (int k = 0; k < j; ++k) a[j][j] -= a[j][k] * a[j][k];
    a[j][j] = sqrt(a[j][j]);
#pragma omp parallel for
    for (int i = j + 1; i < n; ++i) {
      double rest = a[i][j];
      for (int k = 0; k < j; ++k) rest -= a[i][k] * a[j][k];
      a[i][j] = rest / a[j][j];
    }
  }
}
