#include <stdint.h>

void int8(int n, int units, int depth, const int8_t x[restrict n][depth], const int8_t weights[restrict units][depth],
          const float* restrict scales, float y[restrict n][units]) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < units; ++j) {
      int sum = 0;
      for (int k = 0; k < depth; ++k) sum += x[i][k] * weights[j][k];
      y[i][j] = scales[j] * sum;
    }
  }
}
