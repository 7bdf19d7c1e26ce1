#include "codegen/opencl_subnormals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codegen/exact_cases.h"
#include "codegen/gpu_dialect.h"
#include "codegen/opencl_prelude.h"

namespace tornado::codegen {
namespace {

using enum ir::Opcode;

constexpr auto kExactDivision = std::to_array<PreludeFunction>({
    {"float", "java_div_f32", "(float a, float b) { return a / b; }"},
    {"float", "java_sqrt_f32", "(float a) { return sqrt(a); }"},
});

// Tests look at the bits, since a comparison would take a subnormal as zero too.
constexpr auto kTools = std::to_array<PreludeFunction>({
    {"uint", "tornado_size", "(float a) { return as_uint(a) & 0x7fffffff; }"},
    {"bool", "tornado_is_subnormal", "(float a) { return tornado_size(a) - 1 < 0x7fffff; }"},
    {"bool", "tornado_has_digits", "(float a) { return tornado_size(a) - 1 < 0x7f7fffff; }"},
    {"bool", "tornado_are_small",
     "(float a, float b) { return max(tornado_size(a), tornado_size(b)) < as_uint(0x1p-60f); }"},
    {"float", "tornado_signed", "(uint size, int sign) { return as_float(size | (sign & 0x80000000)); }"},
    {"float", "tornado_normal", R"((float a) {
  // A stand-in, for where only the sign matters, and that it is not zero.
  return tornado_is_subnormal(a) ? tornado_signed(0x800000, as_int(a)) : a;
})"},
    {"float", "tornado_scaled", R"((float a) {
  return tornado_is_subnormal(a) ? tornado_signed(as_uint(0x1p-85f), as_int(a)) * tornado_size(a) : a * 0x1p64f;
})"},
    {"long", "tornado_digits", R"((float a, int* exponent) {
  // 24 of them, the first a one.
  uint field = tornado_size(a) >> 23, digits = (as_uint(a) & 0x7fffff) | (field != 0 ? 0x800000 : 0);
  int shift = (int)clz(digits) - 8;
  *exponent = (int)max(field, 1u) - 150 - shift;
  return digits << shift;
})"},
    {"long", "tornado_shortened", R"((long digits, int drop) {
  // The last digit also stands for all that are dropped.
  drop = min(drop, 62);
  return digits >> drop | ((digits & ((1L << drop) - 1)) != 0);
})"},
    {"float", "tornado_nearest", R"((long digits, int exponent, int sign) {
  int drop = max(40 - (int)clz(digits), -149 - exponent);
  long quarters = drop < 2 ? digits << (2 - drop) : tornado_shortened(digits, drop - 2);
  long kept = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
  return tornado_signed((uint)min(((long)(exponent + drop + 149) << 23) + kept, 0x7f800000L), sign);
})"},
});

// Each is named for its op, and needs only earlier ones.
constexpr auto kOperations = std::to_array<PreludeFunction>({
    {"float", "java_gradual_mul", R"((float a, float b) {
  float r = tornado_normal(a) * tornado_normal(b);
  bool isRight = !tornado_is_subnormal(a) && !tornado_is_subnormal(b) && fabs(r) > FLT_MIN;
  if (isRight || !tornado_has_digits(a) || !tornado_has_digits(b)) return r;
  int ea, eb;
  long digits = tornado_digits(a, &ea) * tornado_digits(b, &eb);
  return tornado_nearest(digits, ea + eb, as_int(a) ^ as_int(b));
})"},
    {"float", "java_gradual_div", R"((float a, float b) {
  float r = java_div_f32(tornado_normal(a), tornado_normal(b));
  bool isRight = !tornado_is_subnormal(a) && !tornado_is_subnormal(b) && fabs(r) > FLT_MIN;
  if (isRight || !tornado_has_digits(a) || !tornado_has_digits(b)) return r;
  int ea, eb;
  long x = tornado_digits(a, &ea) << 32, y = tornado_digits(b, &eb);
  return tornado_nearest(x / y | (x % y != 0), ea - eb - 32, as_int(a) ^ as_int(b));
})"},
    {"float", "java_gradual_add", R"((float a, float b) {
  return tornado_are_small(a, b) ? java_gradual_mul(tornado_scaled(a) + tornado_scaled(b), 0x1p-64f) : a + b;
})"},
    {"float", "java_gradual_sub", "(float a, float b) { return java_gradual_add(a, -b); }"},
    {"float", "java_gradual_fma", R"((float a, float b, float c) {
  float r = fma(a, b, c);
  if (!tornado_is_subnormal(a) && !tornado_is_subnormal(b) && !tornado_is_subnormal(c) && fabs(r) > FLT_MIN) return r;
  if (!tornado_has_digits(a) || !tornado_has_digits(b)) return java_gradual_add(java_gradual_mul(a, b), c);
  if (!tornado_has_digits(c)) return tornado_size(c) == 0 ? java_gradual_mul(a, b) : c;
  int ea, eb, ec;
  long product = tornado_digits(a, &ea) * tornado_digits(b, &eb) << 13, addend = tornado_digits(c, &ec) << 37;
  int exponent = max(ea + eb - 13, ec - 37);
  product = tornado_shortened(product, exponent - (ea + eb - 13));
  addend = tornado_shortened(addend, exponent - (ec - 37));
  long sum = ((as_int(a) ^ as_int(b)) < 0 ? -product : product) + (as_int(c) < 0 ? -addend : addend);
  return sum == 0 ? 0 : tornado_nearest(sum < 0 ? -sum : sum, exponent, sum < 0 ? -1 : 0);
})"},
    {"float", "java_gradual_min", R"((float a, float b) {
  int x = as_int(a), y = as_int(b);
  return as_float(a != a ? x : b != b ? y : (x & y) < 0 ? max(x, y) : min(x, y));
})"},
    {"float", "java_gradual_max", "(float a, float b) { return -java_gradual_min(-a, -b); }"},
    {"float", "java_gradual_sqrt", R"((float a) {
  return tornado_is_subnormal(a) ? java_sqrt_f32(tornado_scaled(a)) * 0x1p-32f : java_sqrt_f32(a);
})"},
    {"float", "java_gradual_cbrt", R"((float a) {
  return tornado_is_subnormal(a) ? java_cbrt_f32(tornado_scaled(a) * 4) * 0x1p-22f : java_cbrt_f32(a);
})"},
    {"float", "java_gradual_floor", "(float a) { return floor(tornado_normal(a)); }"},
    {"float", "java_gradual_ceil", "(float a) { return ceil(tornado_normal(a)); }"},
    {"float", "java_gradual_sinpi",
     "(float a) { return tornado_is_subnormal(a) ? java_gradual_mul(a, M_PI_F) : java_sinpi_f32(a); }"},
    {"float", "java_gradual_exp", R"((float a) {
  return a < -87 ? java_gradual_mul(exp(a + 32), 1.2664166e-14f) : exp(a);
})"},
    {"float", "java_gradual_hypot", R"((float a, float b) {
  // The reciprocal of a huge number, by which the library may scale, is subnormal too.
  if (fmax(fabs(a), fabs(b)) > 0x1p100f) return java_hypot_f32(a * 0x1p-32f, b * 0x1p-32f) * 0x1p32f;
  if (!tornado_are_small(a, b)) return java_hypot_f32(a, b);
  return java_gradual_mul(java_hypot_f32(tornado_scaled(a), tornado_scaled(b)), 0x1p-64f);
})"},
    {"float", "java_gradual_atan2", R"((float a, float b) {
  if (tornado_are_small(a, b)) a = tornado_scaled(a), b = tornado_scaled(b);
  if (b > 0 && fabs(a) * 0x1p20f < b) return java_gradual_div(a, b);
  return fmax(fabs(a), fabs(b)) > 0x1p100f ? atan2(a * 0x1p-32f, b * 0x1p-32f) : atan2(a, b);
})"},
    {"float", "java_gradual_pow", R"((float a, float b) {
  if (b == 1) return a;
  // Beyond this, a subnormal's power is zero or infinite.
  if (tornado_is_subnormal(a) && fabs(b) < 1.2f)
    return java_gradual_mul(java_pow_f32(tornado_scaled(a), tornado_normal(b)), exp2(-64 * b));
  float r = java_pow_f32(tornado_normal(a), tornado_normal(b));
  if (!(fabs(r) < FLT_MIN) || !isnormal(a) || isinf(b)) return r;
  float part = fabs(b) < 2 ? b / 2 : trunc(b / 2);
  float size = java_gradual_mul(java_pow_f32(fabs(a), part), java_pow_f32(fabs(a), b - part));
  return tornado_signed(as_uint(size), as_int(r));
})"},
    {"double", "java_gradual_convert_f32",
     "(float a) { return tornado_is_subnormal(a) ? tornado_scaled(a) * 0x1p-64 : a; }"},
    {"float", "java_gradual_convert_f64", R"((double a) {
  return fabs(a) < FLT_MIN ? tornado_signed((uint)rint(fabs(a) * 0x1p149), (int)(as_long(a) >> 32)) : (float)a;
})"},
});

// Ops that are treated alike. In the text, {0} is the op as the device has it, and {1} the op's own detail.
struct Variant {
  ir::Opcode code;
  std::string_view rest;
  std::string_view detail = {};
};

constexpr std::string_view kIdentity = "(float a) {{ return tornado_are_small(a, a) ? a : {0}(a); }}";
constexpr std::string_view kLogarithm =
    "(float a) {{ return tornado_is_subnormal(a) ? {0}(tornado_scaled(a)) - {1} : {0}(a); }}";
constexpr std::string_view kComparison = R"((float a, float b) {{
  return tornado_are_small(a, b) ? tornado_scaled(a) {1} tornado_scaled(b) : a {1} b;
}})";
constexpr std::string_view kRemainder = R"((float a, float b) {{
  if (!tornado_are_small(b, b)) return tornado_size(a) < as_uint(0x1p-62f) && b == b ? a : {1}(a, b);
  // An even multiple of b comes off first, so that the rest can be scaled too.
  if (!tornado_are_small(a, a)) a = fmod(a, tornado_scaled(b));
  return java_gradual_mul({1}(tornado_scaled(a), tornado_scaled(b)), 0x1p-64f);
}})";

constexpr auto kVariants = std::to_array<Variant>({
    {Sin, kIdentity},          {Tan, kIdentity},
    {Asin, kIdentity},         {Atan, kIdentity},
    {Sinh, kIdentity},         {Tanh, kIdentity},
    {Asinh, kIdentity},        {Expm1, kIdentity},
    {Log1p, kIdentity},        {Log, kLogarithm, "44.36142f"},
    {Log2, kLogarithm, "64"},  {Log10, kLogarithm, "19.26592f"},
    {Eq, kComparison, "=="},   {Ne, kComparison, "!="},
    {Lt, kComparison, "<"},    {Le, kComparison, "<="},
    {Gt, kComparison, ">"},    {Ge, kComparison, ">="},
    {Rem, kRemainder, "fmod"}, {Remainder, kRemainder, "remainder"},
});

std::string nameFor(ir::Opcode code) { return fmt::format("java_gradual_{}", info(code).mnemonic); }

}  // namespace

std::string subnormalHelperFor(const ir::Op& op) {
  if (op.is(&attr::Arithmetic::isFast) || op.operands.empty() || !op.operands[0]->type.isFloat()) return "";
  const ir::Type from = op.operands[0]->type;
  const std::string name = nameFor(op.code);
  if (op.code == Convert) return op.result()->type.isFloat() ? fmt::format("{}_{}", name, toString(from)) : "";
  const bool hasHelper = std::ranges::count(kOperations, name, &PreludeFunction::name) != 0 ||
                         std::ranges::count(kVariants, op.code, &Variant::code) != 0;
  return from == ir::kF32 && hasHelper ? name : "";
}

void addSubnormalHelpers(std::vector<Helper>& helpers, bool hasExactDivision) {
  if (hasExactDivision) addFunctions(helpers, kExactDivision, kOpenClHelperQualifiers);
  addFunctions(helpers, kTools, kOpenClHelperQualifiers);
  addFunctions(helpers, kOperations, kOpenClHelperQualifiers);
  for (const Variant& variant : kVariants) {
    const std::string_view mnemonic = info(variant.code).mnemonic;
    const std::string plain =
        hasExactCases(variant.code) ? fmt::format("java_{}_f32", mnemonic) : std::string(mnemonic);
    const std::string name = nameFor(variant.code);
    const std::string rest = fmt::format(fmt::runtime(variant.rest), plain, variant.detail);
    addFunctions(helpers, {{{variant.rest == kComparison ? "bool" : "float", name, rest}}}, kOpenClHelperQualifiers);
  }
}

}  // namespace tornado::codegen
