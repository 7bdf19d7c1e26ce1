#include "applications/applications.h"

void columns(int h, int w, const double table[restrict h][w], double* restrict mean, double* restrict deviation,
             double* restrict largest) {
#pragma omp parallel for
  for (int left = 0; left < w; left += kStrip) {
    const int width = least(kStrip, w - left);
    double sums[kStrip] = {0}, squares[kStrip] = {0}, max[kStrip];
    for (int j = 0; j < width; ++j) max[j] = -INFINITY;
    for (int i = 0; i < h; ++i) {
      for (int j = 0; j < width; ++j) {
        const double value = table[i][left + j];
        sums[j] += value, squares[j] += value * value, max[j] = value > max[j] ? value : max[j];
      }
    }
    for (int j = 0; j < width; ++j) {
      mean[left + j] = sums[j] / h;
      deviation[left + j] = sqrt(squares[j] / h - mean[left + j] * mean[left + j]);
      largest[left + j] = max[j];
    }
  }
}
