// A strip of results stays in registers while the taps pass over it. Only the pixels near an edge test their taps.
enum { kRadius = 2, kSide = 2 * kRadius + 1, kStrip = 64 };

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

static void inside(const float* restrict corner, const float* restrict filter, float* restrict out, int width) {
  float sums[kStrip] = {0};
  for (int v = 0; v < kSide; ++v) {
    for (int u = 0; u < kSide; ++u) {
      const float weight = filter[v * kSide + u], *in = corner + v * width + u;
#pragma omp simd
      for (int x = 0; x < kStrip; ++x) sums[x] += weight * in[x];
    }
  }
  for (int x = 0; x < kStrip; ++x) out[x] = sums[x];
}

void convolution(const float* restrict image, const float* restrict filter, float* restrict result, int width,
                 int height) {
#pragma omp parallel for
  for (int y = 0; y < height; ++y) {
    float* out = result + y * width;
    const int margin = y < kRadius || y >= height - kRadius ? width / 2 : kRadius, last = width - margin - kStrip;
    for (int x = 0; x < margin; ++x) {
      out[x] = nearEdge(image, filter, width, height, x, y);
      out[width - 1 - x] = nearEdge(image, filter, width, height, width - 1 - x, y);
    }
    for (int start = margin; start < width - margin; start += kStrip) {
      const int x = start < last ? start : last;  // the last strip overlaps the one before
      inside(image + (y - kRadius) * width + x - kRadius, filter, out + x, width);
    }
  }
}
