#include "applications/applications.h"

static inline float cell(float power, float here, float north, float south, float west, float east) {
  return here +
         0.3f * (power + (north + south - 2 * here) * 0.2f + (west + east - 2 * here) * 0.25f + (80 - here) * 0.001f);
}

static void step(int h, int w, const float power[restrict h][w], float from[restrict h][w], float to[restrict h][w]) {
#pragma omp parallel for
  for (int y = 0; y < h; ++y) {
    const float *north = from[most(y - 1, 0)], *row = from[y], *south = from[least(y + 1, h - 1)];
    to[y][0] = cell(power[y][0], row[0], north[0], south[0], row[0], row[1]);
#pragma omp simd
    for (int x = 1; x < w - 1; ++x) to[y][x] = cell(power[y][x], row[x], north[x], south[x], row[x - 1], row[x + 1]);
    to[y][w - 1] = cell(power[y][w - 1], row[w - 1], north[w - 1], south[w - 1], row[w - 2], row[w - 1]);
  }
}

void hotspot(int h, int w, int steps, const float power[h][w], float heat[h][w], float next[h][w]) {
  for (int t = 0; t < steps; t += 2) {
    step(h, w, power, heat, next);
    step(h, w, power, next, heat);
  }
}
