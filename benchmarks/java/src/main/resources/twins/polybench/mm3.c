static void multiply(int n, int m, int p, const double left[restrict n][p], const double right[restrict p][m],
                     double result[restrict n][m]) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < m; ++j) result[i][j] = 0;
    for (int k = 0; k < p; ++k)
      for (int j = 0; j < m; ++j) result[i][j] += left[i][k] * right[k][j];
  }
}

void mm3(int n, int m, int p, int q, int r, const void* a, const void* b, const void* c, const void* d, void* ab,
         void* cd, void* g) {
  multiply(n, m, p, a, b, ab);
  multiply(m, q, r, c, d, cd);
  multiply(n, q, m, ab, cd, g);
}
