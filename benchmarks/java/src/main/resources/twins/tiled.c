// A CPU has no use for a group's tiles, so this is the plain product's twin too.
#include "product.h"

void tiled(const float* restrict a, const float* restrict b, float* restrict c, int n) { multiply(a, b, c, n); }
