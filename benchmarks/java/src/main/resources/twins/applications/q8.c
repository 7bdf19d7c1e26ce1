#include <stdint.h>

typedef struct {
  _Float16 scale;
  int8_t values[32];
} Block;

void q8(int rows, int columns, const Block weights[restrict rows][columns / 32], const float* restrict x,
        float* restrict y) {
#pragma omp parallel for
  for (int i = 0; i < rows; ++i) {
    float sum = 0;
    for (int b = 0; b < columns / 32; ++b) {
      float part = 0;
      for (int k = 0; k < 32; ++k) part += weights[i][b].values[k] * x[b * 32 + k];
      sum += (float)weights[i][b].scale * part;
    }
    y[i] = sum;
  }
}
