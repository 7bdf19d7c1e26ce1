void nussinov(int n, const int* restrict bases, int best[restrict n][n]) {
  for (int span = 1; span < n; ++span) {
#pragma omp parallel for
    for (int i = 0; i < n - span; ++i) {
      const int j = i + span;
      int pairs = span > 1 ? best[i + 1][j - 1] + (bases[i] + bases[j] == 3) : 0;
      for (int k = i; k < j; ++k) pairs = best[i][k] + best[k + 1][j] > pairs ? best[i][k] + best[k + 1][j] : pairs;
      best[i][j] = pairs;
    }
  }
}
