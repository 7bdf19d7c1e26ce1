#include <stdint.h>

void grey(int n, const uint8_t rgb[restrict n][3], uint8_t brightness[restrict n]) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) brightness[i] = (77 * rgb[i][0] + 150 * rgb[i][1] + 29 * rgb[i][2]) >> 8;
}
