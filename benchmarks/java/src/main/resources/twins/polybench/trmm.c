#include "columns.h"

void trmm(int m, int n, float alpha, const float a[restrict m][m], float b[restrict m][n]) {
  IN_BANDS(from, to, 0, n) {
    for (int i = 0; i < m; ++i) {
      for (int k = i + 1; k < m; ++k)
        for (int j = from; j < to; ++j) b[i][j] += a[k][i] * b[k][j];
      for (int j = from; j < to; ++j) b[i][j] *= alpha;
    }
  }
}
