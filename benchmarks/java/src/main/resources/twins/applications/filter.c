void filter(int n, int first, int last, const int* day, const int* quantity, const double* price,
            const double* discount, double* total) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; ++i) {
    const double given = price[i] * discount[i];
    sum += (day[i] >= first) & (day[i] < last) & (quantity[i] < 24) ? given : 0;
  }
  *total = sum;
}
