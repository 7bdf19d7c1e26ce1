void dot(const float* restrict x, const float* restrict y, float* restrict result, int n) {
  float total = 0;
#pragma omp parallel for simd simdlen(32) reduction(+ : total)
  for (int i = 0; i < n; ++i) total += x[i] * y[i];
  *result = total;
}
