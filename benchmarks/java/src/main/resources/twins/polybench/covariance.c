void covariance(int n, int m, const float data[restrict n][m], float* restrict mean, float centred[restrict n][m],
                float c[restrict m][m]) {
  for (int j = 0; j < m; ++j) mean[j] = 0;
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) mean[j] += data[i][j];
  for (int j = 0; j < m; ++j) mean[j] /= n;
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) centred[i][j] = data[i][j] - mean[j];
#pragma omp parallel for schedule(static, 16)
  for (int i = 0; i < m; ++i) {
    for (int j = i; j < m; ++j) c[i][j] = 0;
    for (int k = 0; k < n; ++k)
      for (int j = i; j < m; ++j) c[i][j] += centred[k][i] * centred[k][j];
    for (int j = i; j < m; ++j) c[j][i] = c[i][j] /= n - 1;
  }
}
