#include "applications/applications.h"

static inline float mix(float from, float to, float share) { return from + (to - from) * share; }

void resize(int h, int w, int oldH, int oldW, const int image[restrict oldH][oldW], uint32_t resized[restrict h][w]) {
#pragma omp parallel for
  for (int i = 0; i < h; ++i) {
    const float y = i * ((float)oldH / h);
    const int top = y, *upper = image[top], *lower = image[least(top + 1, oldH - 1)];
#pragma omp simd
    for (int j = 0; j < w; ++j) {
      const float x = j * ((float)oldW / w);
      const int left = x, right = least(left + 1, oldW - 1);
      uint32_t pixel = 0;
#pragma GCC unroll 4
      for (int shift = 0; shift < 32; shift += 8) {
        const float a = mix(upper[left] >> shift & 0xff, upper[right] >> shift & 0xff, x - left);
        const float b = mix(lower[left] >> shift & 0xff, lower[right] >> shift & 0xff, x - left);
        pixel |= (uint32_t)(int)(mix(a, b, y - top) + 0.5f) << shift;
      }
      resized[i][j] = pixel;
    }
  }
}
