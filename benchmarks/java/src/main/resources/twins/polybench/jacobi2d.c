static void average(int n, const double from[restrict n][n], double to[restrict n][n]) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      to[i][j] = 0.2 * (from[i][j] + from[i][j - 1] + from[i][j + 1] + from[i - 1][j] + from[i + 1][j]);
}

void jacobi2d(int n, int steps, void* a, void* b) {
  for (int t = 0; t < steps; t += 2) average(n, a, b), average(n, b, a);
}
