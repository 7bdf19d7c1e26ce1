// The three tasks, fused by hand.
void chain(const float* restrict x, const float* restrict y, float* restrict result, int n, float factor) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    const float shifted = factor * x[i] + y[i];
    result[i] = shifted <= 0 ? 0 : shifted;
  }
}
