#include <stdint.h>

void histogram(int n, const uint8_t* restrict image, int* restrict counts) {
  for (int bin = 0; bin < 256; ++bin) counts[bin] = 0;
#pragma omp parallel for reduction(+ : counts[ : 256])
  for (int i = 0; i < n; ++i) ++counts[image[i]];
}
