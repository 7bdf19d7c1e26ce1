static void step(int n, const double from[restrict n][n][n], double to[restrict n][n][n]) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      for (int k = 1; k < n - 1; ++k) {
        const double around = from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] + from[i][j + 1][k] +
                              from[i][j][k - 1] + from[i][j][k + 1];
        to[i][j][k] = from[i][j][k] + 0.125 * (around - 6 * from[i][j][k]);
      }
}

void heat3d(int n, int steps, void* a, void* b) {
  for (int t = 0; t < steps; t += 2) step(n, a, b), step(n, b, a);
}
