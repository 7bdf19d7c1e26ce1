// Neighbouring frequencies are the lanes of a vector, which keeps each one's sum in order.
#include "common.h"

enum { kLanes = 64 };
static const float kTurn = 6.2831855f;

void dft(const float* restrict real, const float* restrict imaginary, float* restrict outReal,
         float* restrict outImaginary, int n) {
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < n; first += kLanes) {
    float sumReal[kLanes] = {0}, sumImaginary[kLanes] = {0};
    for (int t = 0; t < n; ++t) {
#pragma omp simd
      for (int k = 0; k < kLanes; ++k) {
        const float angle = kTurn * t * (first + k) / n;
        const float cosine = vectorCos(angle), sine = vectorSin(angle);
        sumReal[k] += real[t] * cosine + imaginary[t] * sine;
        sumImaginary[k] += imaginary[t] * cosine - real[t] * sine;
      }
    }
    for (int k = 0; k < kLanes; ++k) {
      outReal[first + k] = sumReal[k];
      outImaginary[first + k] = sumImaginary[k];
    }
  }
}
