#include "polybench/product.cuh"

KERNEL(kThreads) gemm(int n, int m, int p, double alpha, double beta, const double* a, const double* b, double* c) {
  product<false>(n, m, p, alpha, beta, a, b, c);
}
