// e^x is 2^n e^r, where n is the integer nearest to x / log(2).
#include "passes/math/coefficients.h"
#include "passes/math/functions.h"

namespace tornado::passes::math {
namespace {

struct Exponent {
  Real n;
  Int biased;  // in its low bits, n and the bias that was asked for
};

Exponent exponentOf(Real x, int bias) {
  const double rounder = formatOf(x).rounder + bias;
  const Real shifted = fma(x, kLog2E.high, rounder);
  return {shifted - rounder, bitsOf(shifted)};
}

Real powerOfTwo(Int biased, const Format& format) { return fromBits(biased << format.fractionBits); }

// In two steps, so that the result can overflow or be subnormal.
Real scale(Real x, Int twiceBiased) {
  const int place = formatOf(x).fractionBits;
  const Int half = (twiceBiased >> 1) << place;
  const Real partly = x * fromBits(half);
  return partly * fromBits((twiceBiased << place) - half);
}

// Beyond it, e^x rounds to zero or infinity.
double rangeOf(Real x) { return x.isWide() ? 750 : 105; }
Real clamp(Real x, double least, double most) { return atMost(atLeast(x, least), most); }

Real restOf(Real x, Real n) {
  const Sum ln2 = ln2Like(x);
  return fma(n, -ln2.low, fma(n, -ln2.high, x));
}

// e^(x - n log(2)) - 1
Sum preciseExpm1OfRest(Sum x, Real n) {
  const Sum ln2 = ln2Like(n);
  const Real first = fma(n, -ln2.high, x.high);
  const auto [r, low] = add(first, fma(n, -ln2.low, x.low));
  const Real square = r * r;
  const Real correction = fma(low, r, low);
  return {r, fma(square, kExpm1(r), correction)};
}

// (e^x - 1) / 4, which is finite as far as sinh and cosh are.
Sum quarterOfExpm1(Real x) {
  const Format format = formatOf(x);
  const auto [n, biased] = exponentOf(x, format.bias - 2);
  const Sum rest = preciseExpm1OfRest({x, -0.0}, n);
  const Real power = powerOfTwo(biased, format);
  const Sum whole = add(power, -0.25);
  const Sum start = add(whole.high, power * rest.high);
  return {start.high, fma(power, rest.low, start.low + whole.low)};
}

// Just past where sinh and cosh overflow.
double hyperbolicRangeOf(Real x) { return x.isWide() ? 710.6 : 89.6; }

// A quarter of a tiny number would lose bits.
Real itselfIfTiny(Real x, Real result) { return select(abs(x) < 0x1p-60, x, result); }

}  // namespace

Real exp(Real x) {
  const Real bounded = clamp(x, -rangeOf(x), rangeOf(x));
  const auto [n, biased] = exponentOf(bounded, 2 * formatOf(x).bias);
  const Real r = restOf(bounded, n);
  return scale(fma(fma(kExp(r), r, 1), r, 1), biased);
}

Real preciseExp(Sum x) {
  const double range = rangeOf(x.high);
  const Real bounded = clamp(x.high, -range, range);
  const auto [n, biased] = exponentOf(bounded, 2 * formatOf(bounded).bias);
  const Sum rest = preciseExpm1OfRest({bounded, select(bounded == x.high, x.low, 0)}, n);
  const Sum start = add(1, rest.high);
  return scale(start.high + (start.low + rest.low), biased);
}

Real expm1(Real x) { return itselfIfTiny(x, 4 * quarterOfExpm1(clamp(x, -50, hyperbolicRangeOf(x))).rounded()); }

// With t = e^x - 1, it is (t + t / (t + 1)) / 2.
Real sinh(Real x) {
  const Real quarter = quarterOfExpm1(atMost(abs(x), hyperbolicRangeOf(x))).rounded();
  const Real size = fma(quarter, 2, 0.5 * quotient(quarter, quarter + 0.25));
  return itselfIfTiny(x, flipSign(size, bitsOf(x)));
}

Real cosh(Real x) {
  const Sum less = quarterOfExpm1(atMost(abs(x), hyperbolicRangeOf(x)));
  const Sum start = add(less.high, 0.25);
  const Real quarter = start.high + (start.low + less.low);
  return fma(quarter, 2, quotient(0.125, quarter));
}

// With t = e^2x - 1, it is t / (t + 2). That is 1 long before the limit.
Real tanh(Real x) {
  const Format format = formatOf(x);
  const Real twice = 2 * atMost(abs(x), 20);
  const auto [n, biased] = exponentOf(twice, format.bias);
  const Real r = restOf(twice, n);
  const Real square = r * r;
  const Real rest = fma(square, kExpm1(r), r);
  const Real power = powerOfTwo(biased, format);
  const Real t = fma(power, rest, power - 1);
  return flipSign(quotient(t, t + 2), bitsOf(x));
}

}  // namespace tornado::passes::math
