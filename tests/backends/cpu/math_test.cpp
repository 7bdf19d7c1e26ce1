// The error of the vector math functions, against the C library's long double ones.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "backends/cpu/harness.h"

namespace tornado::cpu::testing {
namespace {

using Exact = long double;

struct Function {
  std::string name;
  Exact (*exact)(Exact, Exact);
  double mostUlps;  // as docs/cpu-device.md states
  bool binary = false;
};

#define UNARY(name, ulps) {#name, [](Exact x, Exact) { return std::name(x); }, ulps}
#define BINARY(name, ulps) {#name, [](Exact x, Exact y) { return std::name(x, y); }, ulps, true}
const Function kFunctions[] = {
    UNARY(exp, 1),    UNARY(expm1, 1),    UNARY(log, 1),    UNARY(log2, 1),   UNARY(log10, 1),  UNARY(log1p, 1),
    BINARY(pow, 1),   UNARY(sin, 1),      UNARY(cos, 1),    UNARY(tan, 2.5),  UNARY(asin, 2.5), UNARY(acos, 2.5),
    UNARY(atan, 1.5), BINARY(atan2, 1.5), UNARY(sinh, 2.5), UNARY(cosh, 1.5), UNARY(tanh, 2.5), BINARY(hypot, 1.5)};

// A kernel for each function, from @x and @y to @r.
Compiled compileFunctions(std::string_view type) {
  std::string text = fmt::format("memory @x argument {0}\nmemory @y argument {0}\nmemory @r argument {0}\n", type);
  for (const Function& function : kFunctions) {
    text += fmt::format(R"(kernel "{0}" (%n: i32) buffers (@x, @y, @r) loops 1 {{
  parallel ^p %n (%i: i32) {{
    %x: {1} = load @x %i
    %y: {1} = load @y %i
    %r: {1} = {0} %x{2}
    store @r %i, %r
    continue ^p
  }}
  return
}}
)",
                        function.name, type, function.binary ? ", %y" : "");
  }
  return Compiled(parseKernels(text));
}

template <typename T>
std::vector<T> apply(const Compiled& compiled, std::string_view name, std::vector<T> x, std::vector<T> y) {
  const int64_t count = std::ssize(x);
  const size_t kernel = std::ranges::find(kFunctions, name, &Function::name) - kFunctions;
  std::vector<T> results(count);
  compiled.run({.extent = {count, 1, 1}, .buffers = {x, y, results}, .scalars = {count}, .kernel = kernel});
  return results;
}

// Of all sizes, near 1, and near multiples of a quarter turn.
template <typename T>
std::vector<T> arguments(unsigned seed) {
  std::mt19937_64 random(seed);
  const auto unit = [&] { return std::ldexp(static_cast<double>(static_cast<int64_t>(random())), -63); };
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  std::vector<T> values;
  for (int i = 0; i < 8000; ++i) {
    for (const double value :
         {unit(), 4 * unit(), 760 * unit(), std::ldexp(unit(), below(80) - 40), std::ldexp(unit(), below(2100) - 1074),
          1 + std::ldexp(unit(), -below(50)), below(1 << below(30)) * M_PI_2}) {
      values.push_back(static_cast<T>(value));
    }
  }
  std::ranges::shuffle(values, random);
  return values;
}

template <typename T>
double ulpsBetween(T actual, Exact exact) {
  const T nearest = static_cast<T>(exact);
  if (!std::isfinite(nearest)) return actual == nearest || (std::isnan(actual) && std::isnan(nearest)) ? 0 : INFINITY;
  if (!std::isfinite(actual)) return INFINITY;
  const T size = std::abs(nearest);
  return static_cast<double>(std::abs(actual - exact) / (std::nextafter(size, T{INFINITY}) - size));
}

template <typename T>
double worstError(const Compiled& compiled, const Function& function) {
  static const std::vector<T> x = arguments<T>(1);
  static const std::vector<T> y = arguments<T>(2);
  const std::vector<T> results = apply(compiled, function.name, x, y);
  double worst = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    if (std::isfinite(y[i])) worst = std::max(worst, ulpsBetween(results[i], function.exact(x[i], y[i])));
  }
  ::testing::Test::RecordProperty(function.name, fmt::format("{:.3f}", worst));
  return worst;
}

TEST(VectorMath, DoublesAreWithinTheirBounds) {
  const Compiled compiled = compileFunctions("f64");
  for (const Function& function : kFunctions)
    EXPECT_LE(worstError<double>(compiled, function), function.mostUlps) << function.name;
}

TEST(VectorMath, FloatsAreTheRoundedDoubles) {
  const Compiled compiled = compileFunctions("f32");
  for (const Function& function : kFunctions) EXPECT_LE(worstError<float>(compiled, function), 0.5001) << function.name;
}

TEST(VectorMath, IsExactWhereJavaPromisesIt) {
  const Compiled compiled = compileFunctions("f64");
  std::vector<double> bases;
  std::vector<double> exponents;
  std::vector<double> powers;
  for (int base = -300; base <= 300; ++base) {
    double power = 1;
    for (int exponent = 0; exponent < 54 && std::abs(power) < 0x1p53; ++exponent) {
      bases.push_back(base);
      exponents.push_back(exponent);
      powers.push_back(power);
      power *= base;
    }
  }
  EXPECT_EQ(apply(compiled, "pow", bases, exponents), powers);

  std::vector<double> tens{1};
  std::vector<double> logarithms{0};
  while (tens.size() <= 22) {
    tens.push_back(10 * tens.back());
    logarithms.push_back(logarithms.back() + 1);
  }
  EXPECT_EQ(apply(compiled, "log10", tens, tens), logarithms);
}

}  // namespace
}  // namespace tornado::cpu::testing
