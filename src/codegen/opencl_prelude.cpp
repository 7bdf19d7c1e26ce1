#include "codegen/opencl_prelude.h"

#include <array>

#include "codegen/gpu_dialect.h"
#include "codegen/opencl_subnormals.h"

namespace tornado::codegen {
namespace {

// The built-in functions are overloaded, so these also give an operand that is loaded from a narrow array its type.
constexpr auto kFunctions = std::to_array<PreludeFunction>({
    {"float", "java_bitcast_i32", "(int a) { return as_float(a); }"},
    {"double", "java_bitcast_i64", "(long a) { return as_double(a); }"},
    {"int", "java_bitcast_f32", "(float a) { return as_int(a); }"},
    {"long", "java_bitcast_f64", "(double a) { return as_long(a); }"},
    {"int", "java_popcount_i32", "(int a) { return popcount(a); }"},
    {"int", "java_popcount_i64", "(long a) { return (int)popcount(a); }"},
    {"int", "java_clz_i32", "(int a) { return clz(a); }"},
    {"int", "java_clz_i64", "(long a) { return (int)clz(a); }"},
    {"int", "java_ctz_i32", "(uint a) { return popcount(~a & (a - 1)); }"},
    {"int", "java_ctz_i64", "(ulong a) { return (int)popcount(~a & (a - 1)); }"},
    {"float", "java_half_to_float_i32", "(ushort bits) { return vload_half(0, (const __private half*)&bits); }"},
    {"int", "java_float_to_half_f32", R"((float value) {
  short bits;
  vstore_half_rte(value, 0, (__private half*)&bits);
  return bits;
})"},
    {"int", "java_dp4a_i32", R"((int a, int b, uint sum) {
  int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
  return sum + (products.x + products.y + products.z + products.w);
})"},
    // PoCL gives these zeros the wrong sign.
    {"float", "java_sinpi_f32", "(float a) { return a == rint(a) ? a * 0 : sinpi(a); }"},
    {"double", "java_sinpi_f64", "(double a) { return a == rint(a) ? a * 0 : sinpi(a); }"},
    {"float", "java_cospi_f32", "(float a) { return cospi(a) + 0; }"},
    {"double", "java_cospi_f64", "(double a) { return cospi(a) + 0; }"},
    {"float", "java_log1p_f32", "(float a) { return fabs(a) < FLT_MIN ? a : log1p(a); }"},
    {"double", "java_log1p_f64", "(double a) { return fabs(a) < DBL_MIN ? a : log1p(a); }"},
    // For devices that round neither correctly, and have no doubles. Their own result is near enough that the exact
    // remainder fits an int, and corrects it.
    {"float", "tornado_round", R"((uint digits, int remainder, int exponent) {
  // The float nearest to (digits + a fraction, if there is a remainder) * 2^exponent. There are 25 to 27 digits.
  int drop = clamp(-149 - exponent, 8 - (int)clz(digits), 30);
  uint kept = digits >> drop, rest = digits - (kept << drop), middle = 1u << (drop - 1);
  if (rest > middle || (rest == middle && (remainder != 0 || (kept & 1) != 0))) kept++;
  return ldexp((float)kept, exponent + drop);
})"},
    {"float", "java_div_f32", R"((float a, float b) {
  if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b)) return a / b;
  int ea, eb;
  float x = frexp(fabs(a), &ea) * 0x1p24f, y = frexp(fabs(b), &eb) * 0x1p24f;
  uint guess = (uint)(x / y * 0x1p26f) - 32;
  uint rest = ((uint)x << 26) - guess * (uint)y;
  float size = tornado_round(guess + rest / (uint)y, rest % (uint)y, ea - eb - 26);
  return (a < 0) != (b < 0) ? -size : size;
})"},
    {"float", "java_sqrt_f32", R"((float a) {
  if (!(a > 0) || isinf(a)) return sqrt(a);
  int exponent;
  float x = frexp(a, &exponent) * 0x1p24f;
  int shift = 26 - (exponent & 1);
  int root = (int)sqrt(ldexp(x, shift));
  int rest = as_int(((uint)x << shift) - (uint)root * (uint)root);
  while (rest < 0) rest += 2 * --root + 1;
  while (rest > 2 * root) rest -= 2 * root++ + 1;
  return tornado_round(root, rest, (exponent - 24 - shift) / 2);
})"},
});

}  // namespace

std::vector<Helper> openClHelpers(std::vector<Helper> portable, const OpenClFeatures& features) {
  addFunctions(portable, kFunctions, kOpenClHelperQualifiers);
  if (!features.subnormals) addSubnormalHelpers(portable, features.exactDivision);
  return portable;
}

}  // namespace tornado::codegen
