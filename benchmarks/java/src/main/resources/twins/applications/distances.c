#include "common.h"

void distances(int n, float latitude, float longitude, const float places[restrict n][2], float distance[restrict n]) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    const float north = places[i][0] - latitude, east = places[i][1] - longitude;
    distance[i] = sqrtf(north * north + east * east);
  }
}
