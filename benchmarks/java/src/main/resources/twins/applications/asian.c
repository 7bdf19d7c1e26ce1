#include "applications/applications.h"

// A path's days depend on each other, so a strip of paths runs side by side.
void asian(int paths, int days, double strike, const uint64_t* restrict seeds, double* restrict payoffs) {
#pragma omp parallel for
  for (int first = 0; first < paths; first += kStrip) {
    uint64_t states[kStrip];
    double prices[kStrip], sums[kStrip] = {0};
    for (int i = 0; i < kStrip; ++i) states[i] = seeds[least(first + i, paths - 1)], prices[i] = 100;
    for (int day = 0; day < days; ++day) {
      for (int i = 0; i < kStrip; ++i) {
        states[i] = states[i] * 6364136223846793005u + 1442695040888963407u;
        prices[i] *= 1.0002 + 0.04 * ((int64_t)(states[i] >> 11) * 0x1p-53 - 0.5);
        sums[i] += prices[i];
      }
    }
    for (int i = 0; i < least(kStrip, paths - first); ++i) payoffs[first + i] = fmax(sums[i] / days - strike, 0);
  }
}
