void saxpy(const float* restrict x, const float* restrict y, float* restrict result, int n, float alpha) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) result[i] = alpha * x[i] + y[i];
}
