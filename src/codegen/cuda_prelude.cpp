#include "codegen/cuda_prelude.h"

#include <array>

#include "codegen/gpu_dialect.h"

namespace tornado::codegen {
namespace {

constexpr auto kFunctions = std::to_array<PreludeFunction>({
    {"float", "java_bitcast_i32", "(int a) { return __int_as_float(a); }"},
    {"double", "java_bitcast_i64", "(long long a) { return __longlong_as_double(a); }"},
    {"int", "java_f32_to_i32", "(float a) { return __float2int_rz(a); }"},
    {"long long", "java_f32_to_i64", "(float a) { return a != a ? 0 : __float2ll_rz(a); }"},
    {"int", "java_f64_to_i32", "(double a) { return a != a ? 0 : __double2int_rz(a); }"},
    {"long long", "java_f64_to_i64", "(double a) { return a != a ? 0 : __double2ll_rz(a); }"},
    {"float", "java_min_f32", R"((float a, float b) {
#if __CUDA_ARCH__ >= 800
  asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return a == 0 && b == 0 ? -(-a - b) : a < b || a != a ? a : b;
#endif
})"},
    {"float", "java_max_f32", R"((float a, float b) {
#if __CUDA_ARCH__ >= 800
  asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return a == 0 && b == 0 ? a + b : a > b || a != a ? a : b;
#endif
})"},
    {"int", "tornado_opaque_i32", R"((int counter) {
  asm("" : "+r"(counter));  // NVRTC can split a loop wrongly at a comparison with its counter
  return counter;
})"},
    {"long long", "tornado_opaque_i64", R"((long long counter) {
  asm("" : "+l"(counter));  // NVRTC can split a loop wrongly at a comparison with its counter
  return counter;
})"},
    {"int", "java_ctz_i32", "(int a) { return __clz(__brev(a)); }"},
    {"int", "java_ctz_i64", "(long long a) { return __clzll(__brevll(a)); }"},
    {"float", "java_half_to_float_i32", R"((int bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((short)bits));
  return value;
})"},
    {"int", "java_float_to_half_f32", R"((float value) {
  short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
})"},
    {"int", "java_dp4a_i32", R"((int a, int b, int sum) {
#if __CUDA_ARCH__ >= 610
  asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
#else
  for (int shift = 0; shift < 32; shift += 8) sum += (unsigned)((signed char)(a >> shift) * (signed char)(b >> shift));
#endif
  return sum;
})"},
});

}  // namespace

std::vector<Helper> cudaHelpers(std::vector<Helper> portable) {
  addFunctions(portable, kFunctions, kCudaHelperQualifiers);
  return portable;
}

}  // namespace tornado::codegen
