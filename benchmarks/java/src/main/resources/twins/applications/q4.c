#include <stdint.h>

void q4(int rows, int columns, const uint8_t nibbles[restrict rows][columns / 32][16],
        const float scales[restrict rows][columns / 32], const float x[restrict][32], float* restrict y) {
#pragma omp parallel for
  for (int i = 0; i < rows; ++i) {
    float sum = 0;
    for (int b = 0; b < columns / 32; ++b) {
      float part = 0;
      for (int k = 0; k < 16; ++k)
        part += ((nibbles[i][b][k] & 15) - 8) * x[b][k] + ((nibbles[i][b][k] >> 4) - 8) * x[b][16 + k];
      sum += scales[i][b] * part;
    }
    y[i] = sum;
  }
}
