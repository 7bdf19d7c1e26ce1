// A row at a time, which subtracts the same terms in the same order. The loops are too short for threads to gain.
void trisolv(int n, const double l[restrict n][n], double* restrict x) {
  for (int i = 0; i < n; ++i) {
    double rest = x[i];
    for (int j = 0; j < i; ++j) rest -= l[i][j] * x[j];
    x[i] = rest / l[i][i];
  }
}
