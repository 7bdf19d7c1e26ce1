#include "applications/applications.h"

enum { kGroup = 256 };

void tree(int rows, int columns, const float matrix[restrict rows][columns], const float* restrict x,
          float* restrict y) {
#pragma omp parallel for
  for (int i = 0; i < rows; ++i) {
    float parts[kGroup] = {0};
    for (int start = 0; start < columns; start += kGroup)
      for (int t = 0; t < least(kGroup, columns - start); ++t) parts[t] += matrix[i][start + t] * x[start + t];
    for (int stride = kGroup / 2; stride > 0; stride /= 2) {
#pragma omp simd
      for (int t = 0; t < stride; ++t) parts[t] += parts[t + stride];
    }
    y[i] = parts[0];
  }
}
