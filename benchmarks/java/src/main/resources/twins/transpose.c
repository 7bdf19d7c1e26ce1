// Through a tile in the first-level cache, so that both matrices are walked along their rows.
enum { kTile = 64 };

void transpose(const float* restrict matrix, float* restrict result, int n) {
#pragma omp parallel for collapse(2)
  for (int top = 0; top < n; top += kTile) {
    for (int left = 0; left < n; left += kTile) {
      float tile[kTile][kTile];
      for (int i = 0; i < kTile; ++i) {
        for (int j = 0; j < kTile; ++j) tile[i][j] = matrix[(top + i) * n + left + j];
      }
      for (int j = 0; j < kTile; ++j) {
        for (int i = 0; i < kTile; ++i) result[(left + j) * n + top + i] = tile[i][j];
      }
    }
  }
}
