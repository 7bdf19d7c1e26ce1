#include <math.h>

#include "columns.h"

void gramschmidt(int m, int n, double a[restrict m][n], double r[restrict n][n]) {
  for (int k = 0; k < n; ++k) {
    double sum = 0;
    for (int i = 0; i < m; ++i) sum += a[i][k] * a[i][k];
    r[k][k] = sqrt(sum);
    for (int i = 0; i < m; ++i) a[i][k] /= r[k][k];
    IN_BANDS(from, to, k + 1, n) {
      for (int j = from; j < to; ++j) r[k][j] = 0;
      for (int i = 0; i < m; ++i)
        for (int j = from; j < to; ++j) r[k][j] += a[i][k] * a[i][j];
      for (int i = 0; i < m; ++i)
        for (int j = from; j < to; ++j) a[i][j] -= r[k][j] * a[i][k];
    }
  }
}
