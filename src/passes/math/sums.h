// Numbers to about twice the precision, each the sum of a large and a small part.
#pragma once

#include <limits>

#include "passes/math/numbers.h"

namespace tornado::passes::math {

struct Sum {
  Real high;
  Real low;

  Real rounded() const { return high + low; }
};

struct PreciseConstant {
  double high;
  double low;

  // Split for the type of `x`.
  Sum like(Real x) const {
    if (x.isWide()) return {constant(x, high), constant(x, low)};
    return {constant(x, high), constant(x, high - static_cast<float>(high) + low)};
  }
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr PreciseConstant kHalfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
inline constexpr PreciseConstant kLog2E{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};

// The high part is so short that its product with an exponent is exact.
inline Sum ln2Like(Real x) {
  if (x.isWide()) return {constant(x, 0x1.62e42fefa38p-1), constant(x, 0x1.ef35793c7673p-45)};
  return {constant(x, 0x1.62e4p-1), constant(x, 0x1.7f7d1cp-20)};
}

// Exact if `a` is the larger, or has no bits below those of `b`.
inline Sum add(Real a, Real b) {
  const Real sum = a + b;
  return {sum, (a - sum) + b};
}

inline Sum multiply(Real a, Real b) {
  const Real product = a * b;
  return {product, fma(a, b, -product)};
}

inline Sum multiply(Sum a, Real b) {
  const Sum product = multiply(a.high, b);
  return {product.high, fma(a.low, b, product.low)};
}

inline Sum multiply(Sum a, Sum b) {
  const Sum product = multiply(a, b.high);
  return {product.high, fma(a.high, b.low, product.low)};
}

}  // namespace tornado::passes::math
