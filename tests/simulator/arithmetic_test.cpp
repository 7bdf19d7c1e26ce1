// C expressions and libdevice's functions against the host, on special and random operands.
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>

#include "simulator/fixtures.h"

namespace gpu {
namespace {

using Arithmetic = AnyDriver;
using Real = long double;

constexpr int kSamples = 4096;
constexpr Real kPi = 3.14159265358979323846264338327950288L;

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

// Every pair of special values, then values of every magnitude and values near 1. Warps mix all of them.
template <typename T>
std::vector<T> samples(bool second) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> special{0,
                               1,
                               2,
                               3,
                               0.5,
                               2.5,
                               100,
                               0x1p31,
                               0x1p63,
                               Limits::min(),
                               Limits::max(),
                               Limits::denorm_min(),
                               Limits::infinity(),
                               Limits::quiet_NaN()};
  const int count = 2 * static_cast<int>(special.size());
  std::mt19937_64 random(second ? 2 : 1);
  return tabulate(kSamples, [&](int i) -> T {
    const int index = second ? i % count : i / count;
    if (i < count * count) return index % 2 == 0 ? special[index / 2] : -special[index / 2];
    if (random() % 2 == 0) return std::bit_cast<T>(static_cast<Bits<T>>(random()));
    return std::ldexp(static_cast<T>(static_cast<int64_t>(random())), static_cast<int>(random() % 10) - 66);
  });
}

template <typename T>
Real ulpsBetween(T actual, Real exact) {
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(actual) || std::isnan(rounded)) return std::isnan(actual) && std::isnan(rounded) ? 0 : INFINITY;
  if (actual == rounded) return exact != 0 || std::signbit(actual) == std::signbit(rounded) ? 0 : INFINITY;
  if (std::signbit(actual) != std::signbit(rounded)) return INFINITY;
  const auto a = std::bit_cast<Bits<T>>(actual);
  const auto b = std::bit_cast<Bits<T>>(rounded);
  return a > b ? a - b : b - a;
}

Real sinPi(Real x) {
  const Real turn = std::remainder(x, 2.0L);
  if (std::fabs(turn) == 1 || turn == 0) return std::copysign(0.0L, x);
  return std::sin(kPi * (std::fabs(turn) > 0.5L ? std::copysign(1.0L, turn) - turn : turn));
}

struct MathFunction {
  const char* expression;
  int floatUlps;  // the bounds of the CUDA programming guide
  int doubleUlps;
  Real (*exact)(Real, Real);
};

#define SAME_ON_HOST(expression, floatUlps, doubleUlps) \
  {#expression, floatUlps, doubleUlps, [](Real x, [[maybe_unused]] Real y) -> Real { return std::expression; }}

const std::vector<MathFunction> kFunctions{
    SAME_ON_HOST(sin(x), 2, 2),
    SAME_ON_HOST(cos(x), 2, 2),
    SAME_ON_HOST(tan(x), 4, 2),
    SAME_ON_HOST(asin(x), 2, 2),
    SAME_ON_HOST(acos(x), 2, 2),
    SAME_ON_HOST(atan(x), 2, 2),
    SAME_ON_HOST(atan2(x, y), 3, 2),
    SAME_ON_HOST(sinh(x), 3, 2),
    SAME_ON_HOST(cosh(x), 2, 1),
    SAME_ON_HOST(tanh(x), 2, 1),
    SAME_ON_HOST(asinh(x), 3, 3),
    SAME_ON_HOST(acosh(x), 4, 3),
    SAME_ON_HOST(atanh(x), 3, 2),
    SAME_ON_HOST(exp(x), 2, 1),
    SAME_ON_HOST(exp2(x), 2, 1),
    SAME_ON_HOST(expm1(x), 1, 1),
    SAME_ON_HOST(log(x), 1, 1),
    SAME_ON_HOST(log2(x), 1, 1),
    SAME_ON_HOST(log10(x), 2, 1),
    SAME_ON_HOST(log1p(x), 1, 1),
    SAME_ON_HOST(cbrt(x), 1, 1),
    SAME_ON_HOST(hypot(x, y), 3, 2),
    SAME_ON_HOST(erf(x), 2, 2),
    SAME_ON_HOST(erfc(x), 4, 5),
    SAME_ON_HOST(tgamma(x), 5, 10),
    SAME_ON_HOST(fmod(x, y), 0, 0),
    SAME_ON_HOST(remainder(x, y), 0, 0),
    SAME_ON_HOST(rint(x), 0, 0),
    SAME_ON_HOST(round(x), 0, 0),
    SAME_ON_HOST(floor(x), 0, 0),
    SAME_ON_HOST(ceil(x), 0, 0),
    SAME_ON_HOST(trunc(x), 0, 0),
    SAME_ON_HOST(logb(x), 0, 0),
    // glibc's powl is wrong for -inf to the power of -2^63.
    {"pow(x, y)", 4, 2,
     [](Real x, Real y) -> Real { return std::pow(static_cast<double>(x), static_cast<double>(y)); }},
    {"rsqrt(x)", 2, 1, [](Real x, Real) { return 1 / std::sqrt(x); }},
    {"sinpi(x)", 1, 2, [](Real x, Real) { return sinPi(x); }},
    {"cospi(x)", 1, 2, [](Real x, Real) { return sinPi(0.5L - std::fabs(std::remainder(x, 2.0L))); }},
};

std::string mapKernel(const std::string& name, const std::string& type, const std::string& expression) {
  return "KERNEL " + name + "(const " + type + "* xs, const " + type + "* ys, " + type + "* out) {" +
         "int i = blockIdx.x * blockDim.x + threadIdx.x; " + type + " x = xs[i], y = ys[i]; out[i] = " + expression +
         ";}\n";
}

template <typename T>
std::vector<T> evaluate(const Program& program, const std::string& name, const std::vector<T>& xs,
                        const std::vector<T>& ys) {
  const Buffer<T> out(xs.size());
  program.run(name, threads(128, xs.size() / 128), Buffer<T>(xs), Buffer<T>(ys), out);
  return out.read();
}

template <typename T>
void expectWithinBounds(const std::string& type) {
  std::string source;
  for (size_t k = 0; k < kFunctions.size(); ++k)
    source += mapKernel("k" + std::to_string(k), type, kFunctions[k].expression);
  const Program program(source);
  const std::vector<T> xs = samples<T>(false);
  const std::vector<T> ys = samples<T>(true);
  for (size_t k = 0; k < kFunctions.size(); ++k) {
    const MathFunction& function = kFunctions[k];
    const std::vector<T> results = evaluate(program, "k" + std::to_string(k), xs, ys);
    for (int i = 0; i < kSamples; ++i) {
      const Real exact = function.exact(xs[i], ys[i]);
      if (ulpsBetween(results[i], exact) <= (sizeof(T) == 4 ? function.floatUlps : function.doubleUlps)) continue;
      ADD_FAILURE() << function.expression << std::hexfloat << " of " << xs[i] << ", " << ys[i] << " is " << results[i]
                    << ", not " << static_cast<T>(exact);
      break;
    }
  }
}

TEST_F(Arithmetic, FloatFunctionsAreWithinTheirBounds) { expectWithinBounds<float>("float"); }

TEST_F(Arithmetic, DoubleFunctionsAreWithinTheirBounds) { expectWithinBounds<double>("double"); }

template <typename T>
struct Expression {
  const char* text;
  T (*host)(T, T);
};

#define EXPRESSION(...) {#__VA_ARGS__, [](T x, [[maybe_unused]] T y) -> T { return __VA_ARGS__; }}

template <typename T>
void expectExact(const std::string& type, const std::vector<Expression<T>>& expressions, const std::vector<T>& xs,
                 const std::vector<T>& ys) {
  std::string source = "typedef " + type + " T;\n";
  for (size_t k = 0; k < expressions.size(); ++k)
    source += mapKernel("k" + std::to_string(k), "T", expressions[k].text);
  const Program program(source, {"--fmad=false"});
  for (size_t k = 0; k < expressions.size(); ++k) {
    const std::vector<T> results = evaluate(program, "k" + std::to_string(k), xs, ys);
    for (size_t i = 0; i < xs.size(); ++i) {
      const T expected = expressions[k].host(xs[i], ys[i]);
      if (std::isnan(expected) && std::isnan(results[i])) continue;
      ASSERT_EQ(std::bit_cast<Bits<T>>(results[i]), std::bit_cast<Bits<T>>(expected))
          << expressions[k].text << " of " << xs[i] << ", " << ys[i];
    }
  }
}

template <typename T>
void expectExactFloats(const std::string& type) {
  expectExact<T>(type,
                 {EXPRESSION(x + y), EXPRESSION(x * y - x), EXPRESSION(x / y), EXPRESSION(1 / x), EXPRESSION(-x),
                  EXPRESSION((T)sqrt(x)), EXPRESSION(x < y ? x : y), EXPRESSION(!(x >= y) ? 1 : 2),
                  EXPRESSION((T)(float)((double)x * y)), EXPRESSION(x > -1e9 && x < 1e9 ? (T)(int)x : 0)},
                 samples<T>(false), samples<T>(true));
}

TEST_F(Arithmetic, FloatOperationsAreExact) {
  expectExactFloats<float>("float");
  expectExactFloats<double>("double");
}

template <typename T>
void expectExactIntegers(const std::string& type) {
  std::mt19937_64 random(sizeof(T));  // NOLINT(bugprone-random-generator-seed): failures must repeat
  const auto sample = [&](int) { return static_cast<T>(static_cast<int64_t>(random()) >> random() % 64); };
  const std::vector<T> xs = tabulate(kSamples, sample);
  expectExact<T>(type,
                 {EXPRESSION(x * y + (x ^ ~y)), EXPRESSION(y == 0 ? 0 : x / y + x % y), EXPRESSION(x / 7 + y % 1000),
                  EXPRESSION((long long)x / (long long)(y >> 1 | 1) + (int)x % 10),
                  EXPRESSION(x << (y & 31) | x >> (-y & 31)), EXPRESSION((int)x >> (y & 31)),
                  EXPRESSION((signed char)x * (short)y), EXPRESSION((unsigned char)x / ((unsigned char)y | 1)),
                  EXPRESSION((short)((short)x / 3) < (short)y), EXPRESSION((x >> 5 & 0xFF) | (y & ~0xFF)),
                  EXPRESSION((int)x < (int)y ? x : y - x), EXPRESSION((T)(float)(x >> 1) + (T)(double)(y >> 1))},
                 xs, tabulate(kSamples, sample));
}

TEST_F(Arithmetic, IntegerOperationsAreExact) {
  expectExactIntegers<unsigned>("unsigned");
  expectExactIntegers<unsigned long long>("unsigned long long");
}

TEST_F(Arithmetic, EveryHalfSurvivesARoundTrip) {
  const Program program(R"(KERNEL k(unsigned short* out) {
    unsigned short h = blockIdx.x * blockDim.x + threadIdx.x;
    float f;
    asm("cvt.f32.f16 %0, %1;" : "=f"(f) : "h"(h));
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(out[h]) : "f"(f));
  })");
  const Buffer<uint16_t> out(65536);
  program.run("k", threads(256, 256), out);
  EXPECT_EQ(out.read(), tabulate(65536, [](int h) -> uint16_t { return (h & 0x7FFF) > 0x7C00 ? 0x7FFF : h; }));
}

TEST_F(Arithmetic, FastMathIsClose) {
  const Program program(mapKernel("k", "float", "sinf(x) + cosf(y) / expf(x) + logf(y) * sqrtf(y) + powf(y, x)"),
                        {"--use_fast_math"});
  const std::vector<float> xs = tabulate(128, [](int i) { return static_cast<float>(i + 1) / 64; });
  const std::vector<float> results = evaluate(program, "k", xs, xs);
  for (size_t i = 0; i < xs.size(); ++i) {
    const double x = xs[i];
    EXPECT_NEAR(results[i], std::sin(x) + std::cos(x) / std::exp(x) + std::log(x) * std::sqrt(x) + std::pow(x, x),
                1e-4);
  }
}

TEST_F(Arithmetic, TheCallersRoundingModeIsIgnoredAndKept) {
  const Program program(mapKernel("k", "float", "x / y"));
  std::fesetround(FE_TOWARDZERO);
  const float third = evaluate(program, "k", std::vector(128, 1.0F), std::vector(128, 3.0F))[0];
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(std::bit_cast<uint32_t>(third), 0x3EAAAAABU);
  EXPECT_EQ(mode, FE_TOWARDZERO);
}

}  // namespace
}  // namespace gpu
