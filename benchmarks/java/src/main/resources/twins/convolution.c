// Only the pixels near an edge test their taps.
enum { kRadius = 2, kSide = 2 * kRadius + 1 };

static float nearEdge(const float* image, const float* filter, int width, int height, int x, int y) {
  float sum = 0;
  for (int v = 0; v < kSide; ++v) {
    for (int u = 0; u < kSide; ++u) {
      const int row = y + v - kRadius, column = x + u - kRadius;
      if (row >= 0 && row < height && column >= 0 && column < width) {
        sum += filter[v * kSide + u] * image[row * width + column];
      }
    }
  }
  return sum;
}

void convolution(const float* restrict image, const float* restrict filter, float* restrict result, int width,
                 int height) {
#pragma omp parallel for
  for (int y = 0; y < height; ++y) {
    float* out = result + y * width;
    const int margin = y < kRadius || y >= height - kRadius ? width / 2 : kRadius;
    for (int x = 0; x < margin; ++x) {
      out[x] = nearEdge(image, filter, width, height, x, y);
      out[width - 1 - x] = nearEdge(image, filter, width, height, width - 1 - x, y);
    }
#pragma omp simd
    for (int x = margin; x < width - margin; ++x) {
      float sum = 0;
#pragma GCC unroll 25
      for (int tap = 0; tap < kSide * kSide; ++tap) {
        sum += filter[tap] * image[(y + tap / kSide - kRadius) * width + x + tap % kSide - kRadius];
      }
      out[x] = sum;
    }
  }
}
