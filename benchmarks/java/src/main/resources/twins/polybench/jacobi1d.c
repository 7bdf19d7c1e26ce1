static void average(int n, const float* restrict from, float* restrict to) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; ++i) to[i] = (from[i - 1] + from[i] + from[i + 1]) * (1.f / 3);
}

void jacobi1d(int n, int steps, float* a, float* b) {
  for (int t = 0; t < steps; t += 2) average(n, a, b), average(n, b, a);
}
