void fdtd2d(int n, int m, int steps, const float* restrict source, float ex[restrict n][m], float ey[restrict n][m],
            float hz[restrict n][m]) {
  for (int t = 0; t < steps; ++t) {
    for (int j = 0; j < m; ++j) ey[0][j] = source[t];
#pragma omp parallel for
    for (int i = 1; i < n; ++i)
      for (int j = 0; j < m; ++j) ey[i][j] -= 0.5f * (hz[i][j] - hz[i - 1][j]);
#pragma omp parallel for
    for (int i = 0; i < n; ++i)
      for (int j = 1; j < m; ++j) ex[i][j] -= 0.5f * (hz[i][j] - hz[i][j - 1]);
#pragma omp parallel for
    for (int i = 0; i < n - 1; ++i)
      for (int j = 0; j < m - 1; ++j) hz[i][j] -= 0.7f * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}
