#include "applications/applications.h"

void backprop(int inputs, int units, const float* restrict x, const float* restrict target,
              float weights[restrict inputs][units], float change[restrict inputs][units], float* restrict delta) {
#pragma omp parallel for
  for (int left = 0; left < units; left += kStrip) {
    const int width = least(kStrip, units - left);
    float sums[kStrip] = {0};
    for (int i = 0; i < inputs; ++i)
      for (int j = 0; j < width; ++j) sums[j] += weights[i][left + j] * x[i];
    for (int j = 0; j < width; ++j) {
      const float y = 1 / (1 + exp(-sums[j]));
      delta[left + j] = y * (1 - y) * (target[left + j] - y);
    }
  }
#pragma omp parallel for
  for (int i = 0; i < inputs; ++i) {
#pragma omp simd
    for (int j = 0; j < units; ++j) {
      change[i][j] = 0.3f * delta[j] * x[i] + 0.3f * change[i][j];
      weights[i][j] += change[i][j];
    }
  }
}
