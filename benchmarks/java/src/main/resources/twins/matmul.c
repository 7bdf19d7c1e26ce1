#include "product.h"

void matmul(const float* restrict a, const float* restrict b, float* restrict c, int n) { multiply(a, b, c, n); }
