// A run of pixels steps together until the last has escaped. One that has escaped never comes back.
enum { kLanes = 32, kMostSteps = 256, kStepsBetweenTests = 4 };

void mandelbrot(float* restrict image, int n) {
#pragma omp parallel for schedule(dynamic, 4)
  for (int y = 0; y < n; ++y) {
    const float imaginary = 3.0f * y / n - 1.5f;
    for (int left = 0; left < n; left += kLanes) {
      float real[kLanes], zr[kLanes] = {0}, zi[kLanes] = {0};
      int steps[kLanes] = {0};
      for (int i = 0; i < kLanes; ++i) real[i] = 3.0f * (left + i) / n - 2;
      for (int done = 0, most = 0; done < kMostSteps && most == done; done += kStepsBetweenTests) {
        for (int step = 0; step < kStepsBetweenTests; ++step) {
#pragma omp simd
          for (int i = 0; i < kLanes; ++i) {
            steps[i] += zr[i] * zr[i] + zi[i] * zi[i] <= 4;
            const float next = zr[i] * zr[i] - zi[i] * zi[i] + real[i];
            zi[i] = 2 * zr[i] * zi[i] + imaginary;
            zr[i] = next;
          }
        }
        for (int i = 0; i < kLanes; ++i) most = steps[i] > most ? steps[i] : most;
      }
      for (int i = 0; i < kLanes; ++i) image[y * n + left + i] = (float)steps[i] / kMostSteps;
    }
  }
}
