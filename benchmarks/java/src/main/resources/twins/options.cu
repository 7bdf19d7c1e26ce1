#include "common.cuh"

constexpr float kRate = 0.02f;
constexpr float kVolatility = 0.3f;

__device__ inline float normalDistribution(float x) {
  const float t = 1 / (1 + 0.2316419f * fabsf(x));
  const float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
  const float tail = 0.3989423f * expf(-x * x * 0.5f) * series;
  return x > 0 ? 1 - tail : tail;
}

__device__ inline void price(float spot, float strike, float years, float& call, float& put) {
  const float discounted = strike * expf(-kRate * years);
  const float deviation = kVolatility * sqrtf(years);
  const float d1 = logf(spot / discounted) / deviation + deviation * 0.5f;
  call = spot * normalDistribution(d1) - discounted * normalDistribution(d1 - deviation);
  put = call + discounted - spot;
}

KERNEL(256)
options(const float4* __restrict__ spots, const float4* __restrict__ strikes, const float4* __restrict__ terms,
        float4* __restrict__ calls, float4* __restrict__ puts, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n / 4) return;
  const float4 spot = spots[i], strike = strikes[i], years = terms[i];
  float4 call, put;
  price(spot.x, strike.x, years.x, call.x, put.x);
  price(spot.y, strike.y, years.y, call.y, put.y);
  price(spot.z, strike.z, years.z, call.z, put.z);
  price(spot.w, strike.w, years.w, call.w, put.w);
  calls[i] = call;
  puts[i] = put;
}
