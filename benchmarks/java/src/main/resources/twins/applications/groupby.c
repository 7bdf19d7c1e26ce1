void groupby(int n, int shops, const int* restrict shop, const double* restrict amount, double* restrict revenue,
             int* restrict sales) {
#pragma omp parallel for reduction(+ : revenue[ : shops], sales[ : shops])
  for (int i = 0; i < n; ++i) {
    revenue[shop[i]] += amount[i];
    ++sales[shop[i]];
  }
}
