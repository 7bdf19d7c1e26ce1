#include "polybench/product.cuh"

KERNEL(kThreads) syrk(int n, int m, float alpha, float beta, const float* a, float* c) {
  product<true>(n, n, m, alpha, beta, a, a, c);
}
