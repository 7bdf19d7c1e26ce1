void symm(int m, int n, double alpha, double beta, const double a[restrict m][m], const double b[restrict m][n],
          double c[restrict m][n]) {
#pragma omp parallel for
  for (int i = 0; i < m; ++i) {
    double sum[n];
    for (int j = 0; j < n; ++j) sum[j] = 0;
    for (int k = 0; k < m; ++k)
      for (int j = 0; j < n; ++j) sum[j] += (k <= i ? a[i][k] : a[k][i]) * b[k][j];
    for (int j = 0; j < n; ++j) c[i][j] = alpha * sum[j] + beta * c[i][j];
  }
}
