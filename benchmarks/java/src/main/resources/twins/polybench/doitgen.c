void doitgen(int n, int m, int p, const float c[restrict p][p], float a[restrict n][m][p]) {
#pragma omp parallel for collapse(2)
  for (int r = 0; r < n; ++r)
    for (int q = 0; q < m; ++q) {
      float sum[p];
      for (int j = 0; j < p; ++j) sum[j] = 0;
      for (int k = 0; k < p; ++k)
        for (int j = 0; j < p; ++j) sum[j] += a[r][q][k] * c[k][j];
      for (int j = 0; j < p; ++j) a[r][q][j] = sum[j];
    }
}
