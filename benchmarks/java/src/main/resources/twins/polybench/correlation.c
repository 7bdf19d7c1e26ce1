#include <math.h>

void correlation(int n, int m, const double data[restrict n][m], double* restrict mean, double* restrict deviation,
                 double z[restrict n][m], double r[restrict m][m]) {
  for (int j = 0; j < m; ++j) mean[j] = deviation[j] = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) mean[j] += data[i][j];
  for (int j = 0; j < m; ++j) mean[j] /= n;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) deviation[j] += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
  for (int j = 0; j < m; ++j) {
    const double spread = sqrt(deviation[j] / n);
    deviation[j] = spread <= 0.1 ? 1 : spread;
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) z[i][j] = (data[i][j] - mean[j]) / (sqrt(n) * deviation[j]);
#pragma omp parallel for schedule(static, 8)
  for (int i = 0; i < m; ++i) {
    r[i][i] = 1;
    for (int j = i + 1; j < m; ++j) r[i][j] = 0;
    for (int k = 0; k < n; ++k)
      for (int j = i + 1; j < m; ++j) r[i][j] += z[k][i] * z[k][j];
    for (int j = i + 1; j < m; ++j) r[j][i] = r[i][j];
  }
}
