#include "applications/applications.h"

static inline float easeAt(int h, int w, const float image[h][w], int y, int x, int left, int right) {
  const float here = image[y][x], west = image[y][left] - here, east = image[y][right] - here;
  const float north = image[most(y - 1, 0)][x] - here, south = image[least(y + 1, h - 1)][x] - here;
  const float gradient = (north * north + south * south + west * west + east * east) / (here * here);
  const float laplacian = (north + south + west + east) / here, mean = 1 + 0.25f * laplacian;
  const float variation = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (mean * mean);
  const float ease = 1 / (1 + (variation - 0.05f) / (0.05f * (1 + 0.05f)));
  return ease < 0 ? 0 : ease > 1 ? 1 : ease;
}

static inline float diffused(int h, int w, const float image[h][w], float ease[h][w], int y, int x, int left,
                             int right) {
  const int above = most(y - 1, 0), below = least(y + 1, h - 1);
  const float here = image[y][x];
  return here + 0.125f * (ease[y][x] * (image[above][x] - here) + ease[below][x] * (image[below][x] - here) +
                          ease[y][x] * (image[y][left] - here) + ease[y][right] * (image[y][right] - here));
}

void srad(int h, int w, const float image[restrict h][w], float ease[restrict h][w], float result[restrict h][w]) {
#pragma omp parallel for
  for (int y = 0; y < h; ++y) {
    ease[y][0] = easeAt(h, w, image, y, 0, 0, 1);
#pragma omp simd
    for (int x = 1; x < w - 1; ++x) ease[y][x] = easeAt(h, w, image, y, x, x - 1, x + 1);
    ease[y][w - 1] = easeAt(h, w, image, y, w - 1, w - 2, w - 1);
  }
#pragma omp parallel for
  for (int y = 0; y < h; ++y) {
    result[y][0] = diffused(h, w, image, ease, y, 0, 0, 1);
#pragma omp simd
    for (int x = 1; x < w - 1; ++x) result[y][x] = diffused(h, w, image, ease, y, x, x - 1, x + 1);
    result[y][w - 1] = diffused(h, w, image, ease, y, w - 1, w - 2, w - 1);
  }
}
