#include "applications/applications.h"

void blur(int h, int w, int radius, const uint32_t image[restrict h][w], uint32_t blurred[restrict h][w]) {
#pragma omp parallel for
  for (int y = 0; y < h; ++y) {
    int red[w], green[w], blue[w], count[w];
    for (int x = 0; x < w; ++x) red[x] = green[x] = blue[x] = count[x] = 0;
    for (int i = most(y - radius, 0); i < least(y + radius + 1, h); ++i) {
      for (int dx = -radius; dx <= radius; ++dx) {
#pragma omp simd
        for (int x = most(0, -dx); x < least(w, w - dx); ++x) {
          const uint32_t pixel = image[i][x + dx];
          red[x] += pixel >> 16 & 0xff, green[x] += pixel >> 8 & 0xff, blue[x] += pixel & 0xff, ++count[x];
        }
      }
    }
    for (int x = 0; x < w; ++x)
      blurred[y][x] =
          (image[y][x] & 0xff000000) | red[x] / count[x] << 16 | green[x] / count[x] << 8 | blue[x] / count[x];
  }
}
