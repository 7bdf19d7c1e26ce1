void conv(int filters, int channels, int n, const float image[restrict channels][n + 2][n + 2],
          const float weights[restrict filters][channels][3][3], const float* restrict bias,
          float maps[restrict filters][n][n]) {
#pragma omp parallel for collapse(2)
  for (int f = 0; f < filters; ++f) {
    for (int y = 0; y < n; ++y) {
      float* row = maps[f][y];
      for (int x = 0; x < n; ++x) row[x] = bias[f];
      for (int c = 0; c < channels; ++c) {
#pragma omp simd
        for (int x = 0; x < n; ++x) {
          float sum = row[x];
          for (int i = 0; i < 3; ++i)
            for (int j = 0; j < 3; ++j) sum += image[c][y + i][x + j] * weights[f][c][i][j];
          row[x] = sum;
        }
      }
      for (int x = 0; x < n; ++x) row[x] = row[x] > 0 ? row[x] : 0;
    }
  }
}
