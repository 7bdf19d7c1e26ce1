void lu(int n, float a[restrict n][n]) {
  for (int k = 0; k < n; ++k) {
#pragma omp parallel for
    for (int i = k + 1; i < n; ++i) {
      const float factor = a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; ++j) a[i][j] -= factor * a[k][j];
    }
  }
}
