// The math functions, with the special cases and exact results of java.lang.Math. Most reduce their argument to a short
// interval, on which a polynomial of coefficients.h is accurate enough.
#pragma once

#include "passes/math/numbers.h"
#include "passes/math/sums.h"

namespace tornado::passes::math {

// exponential.cpp
Real exp(Real x);
Real expm1(Real x);
Real sinh(Real x);
Real cosh(Real x);
Real tanh(Real x);
// So near before its last rounding that it gives any result exactly which the type can hold.
Real preciseExp(Sum x);

// logarithm.cpp
Real log(Real x);
Real log2(Real x);
Real log10(Real x);
Real log1p(Real x);
Real asinh(Real x);
Real acosh(Real x);

// A number as 2^n (1 + f), with 1 + f within a factor of sqrt(2) of 1. Where it has no finite logarithm, n is that.
struct Factors {
  Real n;
  Real f;
};

Factors factorsOf(Real x);
// For a finite n, to 12 more bits than the type has.
Sum preciseLog(Factors x);

// powers.cpp
Real pow(Real x, Real y);
Real cbrt(Real x);
Real hypot(Real x, Real y);

// trigonometric.cpp
Real sin(Real x);
Real cos(Real x);
Reals sinAndCos(Real x);
Real tan(Real x);
Real sinpi(Real x);
Real cospi(Real x);

// An angle as a number of quarter turns, and a rest of about an eighth of a turn at most.
struct Angle {
  Real quarters;  // in its two lowest bits
  Sum rest;
};

// huge_angles.cpp, for a size of at least 2^20
Angle reduceHugeAngle(Real x);

// inverse_trigonometric.cpp
Real asin(Real x);
Real acos(Real x);
Real atan(Real x);
Real atan2(Real y, Real x);

// remainders.cpp
Real rem(Real x, Real y);
Real remainder(Real x, Real y);

}  // namespace tornado::passes::math
