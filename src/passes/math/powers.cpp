// Powers and roots.
#include "passes/math/coefficients.h"
#include "passes/math/control.h"
#include "passes/math/functions.h"

namespace tornado::passes::math {
namespace {

// x^y from |x|^y, which is valid only if both are finite and x is not zero.
Real unusualPow(Real x, Real y, Real ofSize) {
  const Real size = abs(x);
  const Mask isFiniteBase = (size > 0) & (size < kInfinity);
  const Real growth = (size - 1) * y;
  const Real limit = select(growth > 0, kInfinity, select(growth < 0, Real(0), kNaN));
  const Real magnitude = select(isFiniteBase & (abs(y) < kInfinity), ofSize, limit);
  const Mask isWhole = rint(y) == y;
  const Real half = 0.5 * y;
  const Real power = select(isWhole & (rint(half) != half), flipSign(magnitude, bitsOf(x)), magnitude);
  return select(y == 0, 1, select((x < 0) & isFiniteBase & !isWhole, kNaN, power));
}

Real powOfHalf(Real x) { return select(x == -kInfinity, kInfinity, sqrt(x + 0)); }

// The power of floats needs a logarithm of some 35 bits. For a CPU, doubles are the cheapest way to those.
Real powThroughDoubles(Factors x, Real y) {
  const Real f = convert(x.f, ir::Scalar::F64);
  const Real s = f / (f + 2);
  const Real wideY = convert(y, ir::Scalar::F64);
  const Real ofFraction = s * kLog2ForFloats(s * s);
  const Real exponent = atMost(atLeast(wideY * (convert(x.n, ir::Scalar::F64) + ofFraction), -200), 200);
  const Format format = formatOf(f);
  const double rounder = format.rounder + format.bias;
  const Real shifted = exponent + rounder;
  const Real r = exponent - (shifted - rounder);
  const Real power = multiplyAdd(kExp2ForFloats(r), r, 1);
  return convert(power * fromBits(bitsOf(shifted) << format.fractionBits), ir::Scalar::F32);
}

Real powByLogarithm(Real x, Real y) {
  const Factors factors = factorsOf(abs(x));
  const Real ofSize =
      x.isWide() || x.code->isForGpu() ? preciseExp(multiply(preciseLog(factors), y)) : powThroughDoubles(factors, y);
  const Mask isUsual = (x > 0) & (x + abs(y) < kInfinity) & (y != 0.5);
  const auto unusual = [&] { return Reals{select(y == 0.5, powOfHalf(x), unusualPow(x, y, ofSize))}; };
  return whereRare(!isUsual, {ofSize}, unusual)[0];
}

constexpr int kGreatestSmallExponent = 63;

// In doubles, so that a power of floats which they can hold is rounded once, even if it is a tie.
Real powBySquaring(Real x, Real y) {
  const Int exponent = bitsOf(y + formatOf(y).rounder);
  Real square = convert(x, ir::Scalar::F64);
  Real power = select(hasAny(exponent, 1), square, 1);
  for (int bit = 2; bit <= kGreatestSmallExponent; bit *= 2) {
    square = square * square;
    const Real product = power * square;
    power = select(hasAny(exponent, bit), product, power);
  }
  return convert(power, ir::Scalar::F32);
}

}  // namespace

// As on the JVM, the exponents 2 and 1/2 give the product and the square root. A constant exponent only saves work.
Real pow(Real x, Real y) {
  if ((y == 0.5).isAlwaysSet()) return powOfHalf(x);
  if (x.isWide()) return select(y == 2, x * x, powByLogarithm(x, y));
  const Mask isSmallAndWhole = atMost(abs(rint(y)), kGreatestSmallExponent) == y;
  if (isSmallAndWhole.isAlwaysSet()) return powBySquaring(x, y);
  return whereRare(isSmallAndWhole, {powByLogarithm(x, y)}, [&] { return Reals{powBySquaring(x, y)}; })[0];
}

// Newton's method, from a guess of 16 bits. Its last step is so exact that a cube gives its root.
Real cbrt(Real x) {
  constexpr double kCbrtOfTwo = 0x1.428a2f98d728bp+0;
  const Format format = formatOf(x);
  const auto [n, f] = factorsOf(abs(x));
  const double rounder = format.rounder + format.bias;
  const Real shifted = fma(n, 1.0 / 3, rounder);
  const Real left = fma(shifted - rounder, -3, n);
  const auto byLeft = [&](double factor) { return select(left == 0, 1, select(left > 0, Real(factor), 1 / factor)); };
  const Real cube = (f + 1) * byLeft(2);
  Real guess = kCbrt(f) * byLeft(kCbrtOfTwo);
  for (int step = x.isWide() ? 2 : 1; step > 0; step--) {
    const Sum square = multiply(guess, guess);
    const Real excess = fma(square.low, guess, fma(square.high, guess, -cube));
    guess = fma(excess, reciprocal(-3 * square.high), guess);
  }
  const Real size = guess * fromBits(bitsOf(shifted) << format.fractionBits);
  return select(abs(n) < kInfinity, flipSign(size, bitsOf(x)), x);
}

Real hypot(Real x, Real y) {
  const Mask isSteep = abs(y) > abs(x);
  const Real large = abs(select(isSteep, y, x));
  const Real small = select(isSteep, x, y);
  const auto length = [](Real a, Real b) { return sqrt(fma(a, a, b * b)); };
  // Between these the squares neither overflow nor lose bits that count.
  const double least = x.isWide() ? 0x1p-450 : 0x1p-38;
  const double most = x.isWide() ? 0x1p500 : 0x1p60;
  const Real usual = length(large, small);
  return whereRare(isOutside(usual, least, most), {usual}, [&] {
    const double step = x.isWide() ? 0x1p700 : 0x1p100;
    const Real there = select(large > 1, Real(1 / step), step);
    const Real back = select(large > 1, Real(step), 1 / step);
    const Real scaled = length(large * there, small * there) * back;
    return Reals{select((large == kInfinity) | (abs(small) == kInfinity), kInfinity, scaled)};
  })[0];
}

}  // namespace tornado::passes::math
