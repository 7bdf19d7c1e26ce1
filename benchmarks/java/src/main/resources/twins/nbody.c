// Neighbouring bodies are the lanes of a vector, which keeps each one's sum in order.
#include "common.h"

enum { kLanes = 16 };
static const float kSoftening = 0.01f;

void nbody(const float (*restrict bodies)[4], float (*restrict acceleration)[3], int n) {
#pragma omp parallel for
  for (int first = 0; first < n; first += kLanes) {
    float self[3][kLanes], sums[3][kLanes] = {0};
    for (int i = 0; i < kLanes; ++i) {
      for (int axis = 0; axis < 3; ++axis) self[axis][i] = bodies[first + i][axis];
    }
    for (int j = 0; j < n; ++j) {
      const float x = bodies[j][0], y = bodies[j][1], z = bodies[j][2], mass = bodies[j][3];
#pragma omp simd
      for (int i = 0; i < kLanes; ++i) {
        const float dx = x - self[0][i], dy = y - self[1][i], dz = z - self[2][i];
        const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + kSoftening);
        const float pull = mass * inverse * inverse * inverse;
        sums[0][i] += pull * dx;
        sums[1][i] += pull * dy;
        sums[2][i] += pull * dz;
      }
    }
    for (int i = 0; i < kLanes; ++i) {
      for (int axis = 0; axis < 3; ++axis) acceleration[first + i][axis] = sums[axis][i];
    }
  }
}
