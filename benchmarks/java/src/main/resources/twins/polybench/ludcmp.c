// Elimination subtracts the same terms in the same order as Doolittle's sums, but along rows.
void ludcmp(int n, const double* restrict b, double a[restrict n][n], double* restrict x) {
  for (int k = 0; k < n; ++k) {
#pragma omp parallel for
    for (int i = k + 1; i < n; ++i) {
      const double factor = a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; ++j) a[i][j] -= factor * a[k][j];
    }
  }
  for (int i = 0; i < n; ++i) {
    double rest = b[i];
    for (int j = 0; j < i; ++j) rest -= a[i][j] * x[j];
    x[i] = rest;
  }
  for (int i = n - 1; i >= 0; --i) {
    double rest = x[i];
    for (int j = i + 1; j < n; ++j) rest -= a[i][j] * x[j];
    x[i] = rest / a[i][i];
  }
}
