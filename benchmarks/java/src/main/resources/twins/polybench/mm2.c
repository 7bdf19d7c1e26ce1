void mm2(int n, int m, int p, int q, float alpha, float beta, const float a[restrict n][p],
         const float b[restrict p][m], const float c[restrict m][q], float ab[restrict n][m], float d[restrict n][q]) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < m; ++j) ab[i][j] = 0;
    for (int k = 0; k < p; ++k)
      for (int j = 0; j < m; ++j) ab[i][j] += a[i][k] * b[k][j];
    for (int j = 0; j < m; ++j) ab[i][j] *= alpha;
  }
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < q; ++j) d[i][j] *= beta;
    for (int k = 0; k < m; ++k)
      for (int j = 0; j < q; ++j) d[i][j] += ab[i][k] * c[k][j];
  }
}
