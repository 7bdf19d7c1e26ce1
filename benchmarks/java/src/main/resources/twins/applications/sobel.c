#include <stdlib.h>

#include "applications/applications.h"

void sobel(int h, int w, const uint8_t image[restrict h][w], uint8_t edges[restrict h][w]) {
#pragma omp parallel for
  for (int y = 1; y < h - 1; ++y) {
    const uint8_t *up = image[y - 1], *row = image[y], *down = image[y + 1];
#pragma omp simd
    for (int x = 1; x < w - 1; ++x) {
      const int gx = up[x + 1] + 2 * row[x + 1] + down[x + 1] - up[x - 1] - 2 * row[x - 1] - down[x - 1];
      const int gy = down[x - 1] + 2 * down[x] + down[x + 1] - up[x - 1] - 2 * up[x] - up[x + 1];
      edges[y][x] = least(255, abs(gx) + abs(gy));
    }
  }
}
