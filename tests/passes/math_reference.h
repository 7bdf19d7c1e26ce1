// What the math functions should give, by the C library's long double ones, and arguments to try them on.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

namespace tornado::passes::testing {

using Exact = long double;

struct MathFunction {
  std::string name;
  Exact (*exact)(Exact, Exact);
  double floatUlps;  // as docs/cpu-device.md states
  double doubleUlps;
  bool isBinary = false;

  template <typename T>
  double mostUlps() const {
    return std::is_same_v<T, float> ? floatUlps : doubleUlps;
  }
};

inline Exact exactSinpi(Exact x, Exact /*unused*/) {
  const Exact turn = std::remainder(x, 2);
  const Exact size = std::min(std::abs(turn), 1 - std::abs(turn));
  return size == 0 ? x * 0 : std::copysign(std::sin(size * std::numbers::pi_v<Exact>), turn);
}

inline Exact exactCospi(Exact x, Exact /*unused*/) { return exactSinpi(0.5L - std::abs(std::remainder(x, 2)), 0); }
inline Exact exactPow(Exact x, Exact y) { return std::abs(x) == 1 && !std::isfinite(y) ? NAN : std::pow(x, y); }

#define UNARY(name, ...) {#name, [](Exact x, Exact) { return std::name(x); }, __VA_ARGS__}
#define BINARY(name, function, ...) {name, [](Exact x, Exact y) { return function(x, y); }, __VA_ARGS__, true}
inline const std::vector<MathFunction> kMathFunctions = {UNARY(sin, 2, 1),
                                                         UNARY(cos, 2, 1),
                                                         UNARY(tan, 2.5, 2.5),
                                                         {"sinpi", exactSinpi, 1, 1},
                                                         {"cospi", exactCospi, 1, 1},
                                                         UNARY(asin, 2.5, 2.5),
                                                         UNARY(acos, 1.5, 1.5),
                                                         UNARY(atan, 2, 1.5),
                                                         BINARY("atan2", std::atan2, 2, 1.5),
                                                         UNARY(sinh, 2.5, 2.5),
                                                         UNARY(cosh, 1.5, 1.5),
                                                         UNARY(tanh, 2.5, 2.5),
                                                         UNARY(asinh, 2, 2),
                                                         UNARY(acosh, 2.5, 2.5),
                                                         UNARY(exp, 1, 1),
                                                         UNARY(expm1, 1.5, 1),
                                                         UNARY(log, 1, 1),
                                                         UNARY(log2, 1.5, 1),
                                                         UNARY(log10, 1, 1),
                                                         UNARY(log1p, 1, 1),
                                                         UNARY(cbrt, 1, 1),
                                                         BINARY("pow", exactPow, 1, 1),
                                                         BINARY("hypot", std::hypot, 1.5, 1.5),
                                                         BINARY("rem", std::fmod, 0, 0),
                                                         BINARY("remainder", std::remainder, 0, 0)};
#undef UNARY
#undef BINARY

template <typename T>
const char* typeName() {
  return std::is_same_v<T, float> ? "f32" : "f64";
}

template <typename T>
struct Arguments {
  std::vector<T> x;
  std::vector<T> y;
};

// Special values, and those where a function changes its method or leaves the type's range.
template <typename T>
std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  for (const T size : {T{0}, Limits::denorm_min(), Limits::min(), T{0.5}, T{1}, std::nextafter(T{1}, T{0}), T{2}, T{3},
                       T{0x1p20}, T{0x1p30}, 1 / Limits::epsilon() + 1, std::log(Limits::max()),
                       std::acosh(Limits::max()), -std::log(Limits::denorm_min()), Limits::max(), Limits::infinity()}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

// Every pair of edges. Then numbers of all sizes, near 1, and near multiples of a quarter turn, and powers near the
// ends of the range.
template <typename T>
Arguments<T> arguments(int count, unsigned seed = 1) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(seed);
  const auto unit = [&] { return std::ldexp(static_cast<double>(static_cast<int64_t>(random())), -63); };
  const auto between = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
  const auto scaled = [&](int least, int most) {
    const int exponent = between(least, most);
    return std::ldexp(unit(), exponent);
  };
  const double range = 1.06 * std::log(Limits::max());
  const auto any = [&]() -> double {
    switch (random() % 7) {
      case 0: return unit();
      case 1: return 4 * unit();
      case 2: return range * unit();
      case 3: return scaled(-40, 40);
      case 4: return scaled(Limits::min_exponent - Limits::digits, Limits::max_exponent);
      case 5: return 1 + scaled(-Limits::digits, 0);
      default: return std::rint(scaled(1, 40)) * std::numbers::pi / 2;
    }
  };
  Arguments<T> all;
  for (const T x : edges<T>()) {
    for (const T y : edges<T>()) {
      all.x.push_back(x);
      all.y.push_back(y);
    }
  }
  for (int i = 0; i < count; i++) {
    all.x.push_back(static_cast<T>(any()));
    all.y.push_back(static_cast<T>(i % 4 == 0 ? range * unit() / std::log(std::abs(all.x.back())) : any()));
  }
  return all;
}

// Infinite if a NaN or the sign of a zero is wrong. Infinity counts as the number after the greatest.
template <typename T>
double ulpsBetween(T actual, Exact exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(actual) || std::isnan(exact)) return std::isnan(actual) && std::isnan(exact) ? 0 : INFINITY;
  if (std::signbit(actual) != std::signbit(exact)) return INFINITY;
  if (exact == 0 || std::isinf(exact)) return actual == exact ? 0 : INFINITY;
  const Exact beyond = std::ldexp(1.0L, Limits::max_exponent);
  const Exact size = std::min(std::abs(exact), beyond);
  const int exponent = std::clamp(std::ilogb(size), Limits::min_exponent - 1, Limits::max_exponent - 1);
  const Exact distance = std::abs(std::min<Exact>(std::abs(actual), beyond) - size);
  return static_cast<double>(std::ldexp(distance, Limits::digits - 1 - exponent));
}

struct WorstError {
  double ulps = 0;
  double x = 0;
  double y = 0;
};

template <typename T>
WorstError worstError(const MathFunction& function, const Arguments<T>& at, const std::vector<T>& results) {
  WorstError worst;
  for (size_t i = 0; i < at.x.size(); i++) {
    const double ulps = ulpsBetween(results[i], function.exact(at.x[i], at.y[i]));
    if (ulps > worst.ulps) worst = {ulps, at.x[i], at.y[i]};
  }
  return worst;
}

}  // namespace tornado::passes::testing
