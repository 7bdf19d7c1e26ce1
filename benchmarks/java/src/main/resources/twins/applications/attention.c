#include "common.h"

void attention(int heads, int n, int depth, const float q[restrict heads][n][depth],
               const float k[restrict heads][n][depth], const float v[restrict heads][n][depth],
               float scores[restrict heads][n][n], float out[restrict heads][n][depth]) {
#pragma omp parallel for collapse(2) schedule(static, 8)
  for (int h = 0; h < heads; ++h) {
    for (int i = 0; i < n; ++i) {
      float *weights = scores[h][i], *result = out[h][i], scale = 1 / sqrtf(depth), max = -INFINITY, sum = 0;
      for (int j = 0; j <= i; ++j) {
        float score = 0;
        for (int d = 0; d < depth; ++d) score += q[h][i][d] * k[h][j][d];
        weights[j] = score * scale;
        max = weights[j] > max ? weights[j] : max;
      }
#pragma omp simd
      for (int j = 0; j <= i; ++j) weights[j] = vectorExp(weights[j] - max);
      for (int d = 0; d < depth; ++d) result[d] = 0;
      for (int j = 0; j <= i; ++j) {
        sum += weights[j];
#pragma omp simd
        for (int d = 0; d < depth; ++d) result[d] += weights[j] * v[h][j][d];
      }
      for (int d = 0; d < depth; ++d) result[d] /= sum;
    }
  }
}
