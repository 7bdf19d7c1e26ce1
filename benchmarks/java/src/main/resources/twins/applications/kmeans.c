#include "common.h"

void kmeans(int n, int k, int features, const float points[restrict n][features],
            const float centres[restrict k][features], int cluster[restrict n]) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    int best = 0;
    float least = INFINITY;
    for (int c = 0; c < k; ++c) {
      float distance = 0;
      for (int f = 0; f < features; ++f) distance += (points[i][f] - centres[c][f]) * (points[i][f] - centres[c][f]);
      if (distance < least) least = distance, best = c;
    }
    cluster[i] = best;
  }
}
