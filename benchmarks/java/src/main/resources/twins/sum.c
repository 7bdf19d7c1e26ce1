void sum(const float* restrict x, float* restrict result, int n) {
  float total = 0;
#pragma omp parallel for simd simdlen(32) reduction(+ : total)
  for (int i = 0; i < n; ++i) total += x[i];
  *result = total;
}
