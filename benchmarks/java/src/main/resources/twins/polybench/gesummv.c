void gesummv(int n, float alpha, float beta, const float a[restrict n][n], const float b[restrict n][n],
             const float* restrict x, float* restrict y) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float ax = 0, bx = 0;
    for (int j = 0; j < n; ++j) {
      ax += a[i][j] * x[j];
      bx += b[i][j] * x[j];
    }
    y[i] = alpha * ax + beta * bx;
  }
}
