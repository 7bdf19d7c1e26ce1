// The wavefronts are too short for threads to gain, but their points overlap in the processor's pipeline.
void seidel2d(int n, int steps, double a[restrict n][n]) {
  for (int t = 0; t < steps; ++t)
    for (int wave = 3; wave <= 3 * (n - 2); ++wave) {
      const int first = wave < n ? 1 : (wave - n + 3) / 2, last = wave > 2 * n - 3 ? n - 2 : (wave - 1) / 2;
      for (int i = first; i <= last; ++i) {
        const int j = wave - 2 * i;
        a[i][j] = (a[i - 1][j - 1] + a[i - 1][j] + a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i][j + 1] +
                   a[i + 1][j - 1] + a[i + 1][j] + a[i + 1][j + 1]) /
                  9;
      }
    }
}
