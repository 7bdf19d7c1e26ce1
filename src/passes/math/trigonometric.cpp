// An angle is reduced by whole quarter turns. These only swap and negate the sine and the cosine of the rest.
#include <array>

#include "passes/math/coefficients.h"
#include "passes/math/control.h"
#include "passes/math/functions.h"

namespace tornado::passes::math {
namespace {

// Its sine and cosine are of the rest.
struct Rotation {
  Int quarters;
  Real sine;
  Real cosine;

  Real sin(int moreQuarters = 0) const {
    const Int turned = quarters + moreQuarters;
    const Real size = select(hasAny(turned, 1), cosine, sine);
    return flipSign(size, turned << (sine.isWide() ? 62 : 30));
  }
  Real cos() const { return sin(1); }
};

// Pi / 2 as three parts, for Cody and Waite's reduction. All are positive, so that -0.0 keeps its sign.
constexpr std::array kQuarterInFloats{0x1.921fb4p+0, 0x1.4442dp-24, 0x1.846988p-48};
constexpr std::array kQuarterInDoubles{0x1.921fb54442d18p+0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e08p-107};

Mask isHuge(Real x) { return abs(x) > (x.isWide() ? 0x1p30 : 0x1p20); }

Reals hugeAngle(Real x) {
  return callRare("reduce_angle", {x}, [](const Reals& in) {
    const Angle angle = reduceHugeAngle(in[0]);
    return Reals{angle.quarters, angle.rest.high, angle.rest.low};
  });
}

Angle reducePrecisely(Real x) {
  const auto& quarter = x.isWide() ? kQuarterInDoubles : kQuarterInFloats;
  const Real shifted = fma(x, 1 / kHalfPi.high, formatOf(x).rounder);
  const Real n = shifted - formatOf(x).rounder;
  const Sum second = multiply(n, -quarter[1]);
  const Sum rest = add(fma(n, -quarter[0], x), second.high);
  const Real low = fma(n, -quarter[2], second.low + rest.low);
  const Reals parts = whereRare(isHuge(x), {shifted, rest.high, low}, [&] { return hugeAngle(x); });
  return {parts[0], {parts[1], parts[2]}};
}

// Within an ULP. The sine of a zero may have either sign.
Rotation rotatePrecisely(const Angle& angle) {
  const auto [r, low] = angle.rest;
  const Real z = r * r;
  const Sum start = add(1, -0.5 * z);
  const Real cube = r * z;
  const Real slope = low * start.high;
  const Real sine = r + fma(cube, kSin(z), slope);
  const Real fourth = z * z;
  const Real correction = fma(-r, low, start.low);
  return {bitsOf(angle.quarters), sine, start.high + fma(fourth, kCos(z), correction)};
}

Rotation rotateFloat(Real x) {
  const Real shifted = fma(x, 1 / kHalfPi.high, formatOf(x).rounder);
  const Real n = shifted - formatOf(x).rounder;
  Real rest = x;
  for (const double part : kQuarterInFloats) rest = fma(n, -part, rest);
  const Reals parts = whereRare(isHuge(x), {shifted, rest}, [&] {
    const Reals huge = hugeAngle(x);
    return Reals{huge[0], huge[1]};
  });
  const Real r = parts[1];
  const Real z = r * r;
  const Real cube = fma(r, z, 0);  // of -0.0 it is 0.0, which the negative polynomial makes -0.0 again
  const Real sine = fma(cube, kSin(z), r);
  return {bitsOf(parts[0]), sine, fma(fma(kCos(z), z, -0.5), z, 1)};
}

Rotation rotate(Real x) { return x.isWide() ? rotatePrecisely(reducePrecisely(x)) : rotateFloat(x); }
Real sinOf(Real x, const Rotation& rotation) { return x.isWide() ? select(x == 0, x, rotation.sin()) : rotation.sin(); }

// The reduction is exact, so whole and half turns give exact results.
Rotation rotateByHalfTurns(Real x) {
  const double rounder = formatOf(x).rounder;
  const Real withinTurn = fma(rint(0.5 * x), -2, x);
  const Real shifted = fma(withinTurn, 2, rounder);
  const Real rest = fma(withinTurn, 2, rounder - shifted);
  return rotatePrecisely({shifted, multiply(kHalfPi.like(x), rest)});
}

}  // namespace

Real sin(Real x) { return sinOf(x, rotate(x)); }
Real cos(Real x) { return rotate(x).cos(); }

Reals sinAndCos(Real x) {
  const Rotation rotation = rotate(x);
  return {sinOf(x, rotation), rotation.cos()};
}

Real tan(Real x) {
  const auto [quarters, sine, cosine] = rotatePrecisely(reducePrecisely(x));
  const Mask isOdd = hasAny(quarters, 1);
  const Real above = select(isOdd, -cosine, sine);
  const Real ratio = quotient(above, select(isOdd, sine, cosine));
  return select(x == 0, x, ratio);
}

Real sinpi(Real x) {
  const Real sine = rotateByHalfTurns(x).sin();
  return select(sine == 0, x * 0, sine);
}

Real cospi(Real x) { return rotateByHalfTurns(x).cos() + 0; }  // never -0.0

}  // namespace tornado::passes::math
