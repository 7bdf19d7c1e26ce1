#include "common.h"

enum { kKept = 5 };

void knn(int n, int m, const float queries[restrict n][3], const float points[restrict m][3], float* restrict spread) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float best[kKept], sum = 0;
    for (int k = 0; k < kKept; ++k) best[k] = INFINITY;
    for (int j = 0; j < m; ++j) {
      const float dx = points[j][0] - queries[i][0], dy = points[j][1] - queries[i][1];
      const float dz = points[j][2] - queries[i][2], distance = dx * dx + dy * dy + dz * dz;
      if (distance >= best[kKept - 1]) continue;
      int at = kKept - 1;
      for (; at > 0 && best[at - 1] > distance; --at) best[at] = best[at - 1];
      best[at] = distance;
    }
    for (int k = 0; k < kKept; ++k) sum += best[k];
    spread[i] = sum / kKept;
  }
}
