#include "applications/applications.h"

void blur(int h, int w, int radius, const uint32_t image[restrict h][w], uint32_t blurred[restrict h][w]) {
#pragma omp parallel for
  for (int y = 0; y < h; ++y) {
    const int top = most(y - radius, 0), bottom = least(y + radius + 1, h);
    for (int x = 0; x < w; ++x) {
      const int left = most(x - radius, 0), right = least(x + radius + 1, w);
      unsigned red = 0, green = 0, blue = 0, count = (bottom - top) * (right - left);
      for (int i = top; i < bottom; ++i)
        for (int j = left; j < right; ++j)
          red += image[i][j] >> 16 & 0xff, green += image[i][j] >> 8 & 0xff, blue += image[i][j] & 0xff;
      blurred[y][x] = (image[y][x] & 0xff000000) | red / count << 16 | green / count << 8 | blue / count;
    }
  }
}
