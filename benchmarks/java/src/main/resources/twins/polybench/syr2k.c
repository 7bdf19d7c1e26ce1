void syr2k(int n, int m, double alpha, double beta, const double a[restrict n][m], const double b[restrict n][m],
           double c[restrict n][n]) {
#pragma omp parallel for schedule(static, 1)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j) {
      c[i][j] *= beta;
      for (int k = 0; k < m; ++k) c[i][j] += alpha * (a[i][k] * b[j][k] + b[i][k] * a[j][k]);
    }
}
