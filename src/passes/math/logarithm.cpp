// log(2^n (1 + f)) is n log(2) + log(1 + f), and the second term is 2 atanh(s), where s = f / (2 + f).
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include "passes/math/coefficients.h"
#include "passes/math/control.h"
#include "passes/math/functions.h"

namespace tornado::passes::math {
namespace {

constexpr PreciseConstant kLog10E{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
constexpr PreciseConstant kTwoThirds{0x1.5555555555555p-1, 0x1.5555555555555p-55};
constexpr double kRootOfHalf = 0x1.6a09ep-1;

// The logarithm plus a correction, which is less than an ULP of 1.
Real logOf(Factors x, const std::optional<Real>& correction = {}) {
  const auto [n, f] = x;
  if (!f.isWide()) {
    const Real slope = f * kLog(f);
    return fma(n, std::numbers::ln2, correction ? f + fma(slope, f, *correction) : fma(slope, f, f));
  }
  // As 2s = f - sf, the largest term is exact.
  const Sum ln2 = ln2Like(f);
  const Real s = quotient(f, f + 2);
  const Real square = s * s;
  const Real halfSquare = 0.5 * f * f;
  const Real tail = fma(square, kAtanh(square), halfSquare);
  const Real small = fma(s, tail, correction ? fma(n, ln2.low, *correction) : n * ln2.low);
  return fma(n, ln2.high, f - (halfSquare - small));
}

Real scaledLog(Real x, const PreciseConstant& factor) {
  const Factors factors = factorsOf(x);
  const Real result = multiply(preciseLog(factors), factor.like(x)).rounded();
  return select(abs(factors.n) < kInfinity, result, factors.n);
}

// log(2^doublings (1 + x)). What the sum rounds off is made up for by the logarithm's slope.
Real logOfOnePlus(Real x, const std::optional<Real>& doublings = {}) {
  const Real sum = x + 1;
  const Real lost = x - (sum - 1);
  const Real correction = quotient(lost, sum);
  Factors factors = factorsOf(sum);
  if (doublings) factors.n = factors.n + *doublings;
  return logOf(factors, select(abs(correction) < 1, correction, 0));
}

// For a large x, both asinh(x) and acosh(x) are log(2x).
Real inverseHyperbolic(Real x, Real excess) {
  const Mask isLarge = x > std::ldexp(1.0, formatOf(x).fractionBits + 3);
  const Real argument = select(isLarge, x, excess);
  return logOfOnePlus(argument, select(isLarge, Real(1), 0));
}

}  // namespace

Factors factorsOf(Real x) {
  const Format format = formatOf(x);
  const double greatest = x.isWide() ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  const double usualOffset = -(format.rounder + format.bias);
  const Reals normal =
      whereRareAndShort(isOutside(x, format.leastNormal, greatest), {x, constant(x, usualOffset)}, [&] {
        const Real ofPositive =
            x + (usualOffset - format.fractionBits);  // a subnormal adds nothing, and infinity stays
        const Real ofOthers = select(x == 0, Real(-kInfinity), kNaN);
        return Reals{x * std::ldexp(1.0, format.fractionBits), select(x > 0, ofPositive, ofOthers)};
      });
  // From sqrt(2) on, this sum carries into the exponent.
  const Int least = bitsOf(constant(x, kRootOfHalf));
  const Int moved = bitsOf(normal[0]) + (bitsOf(constant(x, 1)) - least);
  const Real n = fromBits((moved >> format.fractionBits) | bitsOf(constant(x, format.rounder))) + normal[1];
  const Int fraction = moved & ((int64_t{1} << format.fractionBits) - 1);
  return {n, fromBits(fraction + least) - 1};
}

Sum preciseLog(Factors x) {
  const auto [n, f] = x;
  const Real inverse = reciprocal(f + 2);
  const Real rough = f * inverse;
  const Sum s{rough, fma(-rough, f, fma(rough, -2, f)) * inverse};
  const Sum square = multiply(s, s);
  const Sum twoThirds = kTwoThirds.like(f);
  Sum factor = add(twoThirds.high, square.high * kAtanhTail(square.high));
  factor.low = factor.low + twoThirds.low;
  const Sum tail = multiply(multiply(square, s), factor);
  const Sum fraction = add(2 * s.high, tail.high);
  const Sum ln2 = ln2Like(f);
  const Sum whole = add(n * ln2.high, fraction.high);
  return add(whole.high, fma(n, ln2.low, fma(s.low, 2, tail.low) + fraction.low) + whole.low);
}

Real log(Real x) { return logOf(factorsOf(x)); }

Real log2(Real x) {
  if (x.isWide()) return scaledLog(x, kLog2E);
  const auto [n, f] = factorsOf(x);
  const Sum log2E = kLog2E.like(x);
  return n + fma(f, log2E.high, f * fma(f * kLog(f), log2E.high, log2E.low));
}

Real log10(Real x) { return scaledLog(x, kLog10E); }

Real log1p(Real x) { return select(x == 0, x, logOfOnePlus(x)); }

Real asinh(Real x) {
  const Real size = abs(x);
  const Real excess = fma(size, quotient(size, 1 + root(fma(x, x, 1))), size);
  return flipSign(inverseHyperbolic(size, excess), bitsOf(x));
}

Real acosh(Real x) {
  const Real over = x - 1;
  return select(x < 1, kNaN, inverseHyperbolic(x, over + root(fma(over, over, 2 * over))));
}

}  // namespace tornado::passes::math
