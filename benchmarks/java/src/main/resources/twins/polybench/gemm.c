void gemm(int n, int m, int p, double alpha, double beta, const double a[restrict n][p], const double b[restrict p][m],
          double c[restrict n][m]) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < m; ++j) c[i][j] *= beta;
    for (int k = 0; k < p; ++k)
      for (int j = 0; j < m; ++j) c[i][j] += alpha * a[i][k] * b[k][j];
  }
}
