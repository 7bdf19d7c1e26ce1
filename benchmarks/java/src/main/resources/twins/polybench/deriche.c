#include "columns.h"

// Filters `lines` neighbouring lines side by side.
static inline void filter(int lines, int stride, int length, const float* restrict c, const float* restrict in,
                          float* restrict out) {
  float x1[lines], x2[lines], y1[lines], y2[lines];
  for (int j = 0; j < lines; ++j) x1[j] = y1[j] = y2[j] = 0;
  for (int i = 0; i < length; ++i)
    for (int j = 0; j < lines; ++j) {
      const float y = out[i * stride + j] = c[0] * in[i * stride + j] + c[1] * x1[j] + c[4] * y1[j] + c[5] * y2[j];
      x1[j] = in[i * stride + j], y2[j] = y1[j], y1[j] = y;
    }
  for (int j = 0; j < lines; ++j) x1[j] = x2[j] = y1[j] = y2[j] = 0;
  for (int i = length - 1; i >= 0; --i)
    for (int j = 0; j < lines; ++j) {
      const float y = c[2] * x1[j] + c[3] * x2[j] + c[4] * y1[j] + c[5] * y2[j];
      out[i * stride + j] += y;
      x2[j] = x1[j], x1[j] = in[i * stride + j], y2[j] = y1[j], y1[j] = y;
    }
}

void deriche(int height, int width, const float* c, const float* image, float* across, float* result) {
#pragma omp parallel for
  for (int y = 0; y < height; ++y) filter(1, 1, width, c, image + y * width, across + y * width);
  IN_BANDS(from, to, 0, width) filter(to - from, width, height, c, across + from, result + from);
}
