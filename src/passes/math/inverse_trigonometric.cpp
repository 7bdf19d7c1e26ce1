// Each finds a small angle, and adds that to a number of quarter turns or takes it from them.
#include <cmath>

#include "passes/math/coefficients.h"
#include "passes/math/control.h"
#include "passes/math/functions.h"

namespace tornado::passes::math {
namespace {

constexpr PreciseConstant kAtanOfHalf{0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56};

// Up to 1/2 this is asin(size). Above, it is acos(size), which is 2 asin(sqrt((1 - size) / 2)).
struct Arc {
  Mask isFromTop;
  Real chord;
  Real excess;  // the angle is chord (1 + excess)
};

Arc arcOf(Real size) {
  const Mask isFromTop = size > 0.5;
  const Real gap = fma(size, -0.5, 0.5);
  const Real z = select(isFromTop, gap, size * size);
  return {isFromTop, select(isFromTop, 2 * root(gap), size), z * kAsin(z)};
}

Real afterQuarters(Real quarters, Real chord, Real excess) {
  const Sum quarter = kHalfPi.like(chord);
  const Real start = fma(quarters, quarter.high, chord);
  return start + fma(chord, excess, quarters * quarter.low);
}

// The angle of a point is atan(near / far), taken from the nearest axis.
struct Octant {
  Real near;
  Real far;
  Real quarters;  // of that axis
  Int isTaken;    // in the top bit
};

Real angleOfFloats(const Octant& octant) {
  const Real t = flipSign(quotient(octant.near, octant.far), octant.isTaken);
  const Real z = t * t;
  const Sum quarter = kHalfPi.like(t);
  const Real cube = t * z;
  const Real small = t + fma(cube, kAtan(z), octant.quarters * quarter.low);
  return fma(octant.quarters, quarter.high, small);
}

// atan(a / b) = atan(c) + atan((a - cb) / (b + ca)), with c the nearest of 0, 1/2 and 1.
Real angleOfDoubles(const Octant& octant) {
  const auto [a, b, quarters, isTaken] = octant;
  const Mask pastZero = a > 0.3 * b;
  const Mask pastHalf = a > 0.72 * b;
  const auto atC = [&](double half, double one) { return select(pastZero, select(pastHalf, Real(one), half), 0); };
  const Real c = atC(0.5, 1);
  const Real above = fma(-c, b, a);
  const Real t = above / fma(c, a, b);
  const Real z = t * t;
  const Real cube = t * z;
  const Real small = fma(cube, kAtan(z), atC(kAtanOfHalf.low, kHalfPi.low / 2));
  const Sum start = add(quarters * kHalfPi.high, flipSign(atC(kAtanOfHalf.high, kHalfPi.high / 2), octant.isTaken));
  const Real rest = fma(quarters, kHalfPi.low, start.low) + flipSign(small, isTaken);
  return start.high + (flipSign(t, isTaken) + rest);
}

Real angleOf(const Octant& octant, Real y) {
  return flipSign(y.isWide() ? angleOfDoubles(octant) : angleOfFloats(octant), bitsOf(y));
}

}  // namespace

Real asin(Real x) {
  const auto [isFromTop, chord, excess] = arcOf(abs(x));
  const Real quarters = select(isFromTop, Real(1), 0);
  return flipSign(afterQuarters(quarters, select(isFromTop, -chord, chord), excess), bitsOf(x));
}

Real acos(Real x) {
  const auto [isFromTop, chord, excess] = arcOf(abs(x));
  const Real quarters = select(isFromTop, select(x < 0, Real(2), 0), 1);
  return afterQuarters(quarters, flipSign(select(isFromTop, chord, -chord), bitsOf(x)), excess);
}

Real atan(Real x) {
  const Real size = atMost(abs(x), 0x1p60);
  const Mask isSteep = size > 1;
  const Real signOfAngle = select(isSteep, Real(-0.0), 0);
  return angleOf({select(isSteep, 1, size), select(isSteep, size, 1), select(isSteep, Real(1), 0), bitsOf(signOfAngle)},
                 x);
}

Real atan2(Real y, Real x) {
  const Real height = abs(y);
  const Real width = abs(x);
  const Mask isSteep = height > width;
  const Real near = select(isSteep, width, height);
  const Real far = select(isSteep, height, width);
  const double most = std::ldexp(1.0, formatOf(x).bias - 27);
  // Zeros, infinities and extreme numbers become moderate ones in the same direction.
  Reals sides = whereRare(isOutside(far, 1 / most, most), {near, far}, [&] {
    const Mask isInfinite = far == kInfinity;
    const Real scale = select(isInfinite, 0, select(far > 1, Real(0x1p-60), 0x1p60));
    return Reals{select(isInfinite & (near == far), 1, near * scale), select(isInfinite | (far == 0), 1, far * scale)};
  });
  if (x.code->isForGpu() && !x.isWide()) sides = {sides[0] * 0x1p24, sides[1] * 0x1p24};  // as quotient() asks
  const Real quarters = select(isSteep, 1, select(hasSignBit(x), Real(2), 0));
  return angleOf({sides[0], sides[1], quarters, bitsOf(select(isSteep, -x, x))}, y);
}

}  // namespace tornado::passes::math
