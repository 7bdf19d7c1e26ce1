#include "common.h"

static const float kRate = 0.02f;
static const float kVolatility = 0.3f;

static inline float normalDistribution(float x) {
  const float t = 1 / (1 + 0.2316419f * fabsf(x));
  const float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
  const float tail = 0.3989423f * vectorExp(-x * x / 2) * series;
  return x > 0 ? 1 - tail : tail;
}

void options(const float* restrict spot, const float* restrict strike, const float* restrict years,
             float* restrict call, float* restrict put, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    const float discounted = strike[i] * vectorExp(-kRate * years[i]);
    const float deviation = kVolatility * sqrtf(years[i]);
    const float d1 = vectorLog(spot[i] / discounted) / deviation + deviation / 2;
    const float value = spot[i] * normalDistribution(d1) - discounted * normalDistribution(d1 - deviation);
    call[i] = value;
    put[i] = value + discounted - spot[i];
  }
}
