void stencil(const float* restrict grid, float* restrict next, int n) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; ++i) {
    const float* row = grid + i * n;
#pragma omp simd
    for (int j = 1; j < n - 1; ++j)
      next[i * n + j] = 0.2f * (row[j] + row[j - 1] + row[j + 1] + row[j - n] + row[j + n]);
  }
}
