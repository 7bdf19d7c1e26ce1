// Numbers whose operators append IR, so that a math function reads like its mathematics. The same source gives the
// code for floats and for doubles, for scalars and for vectors of any length.
#pragma once

#include <initializer_list>
#include <vector>

#include "ir/builder.h"
#include "ir/target.h"

namespace tornado::passes::math {

// Where the code goes.
struct Code {
  ir::Builder builder;
  const ir::Target& target;
  ir::Type real;  // of the function's arguments

  bool isForGpu() const { return target.backend != ir::Target::Backend::Cpu; }
};

struct Mask {
  Code* code;
  ir::Value* value;

  bool isAlwaysSet() const { return value->is(1); }
};

// A value of the IR, or a literal. That takes the type of the operands beside it, or else the function's own width.
template <typename Literal>
struct Number {
  Number(Literal literal) : literal(literal) {}
  Number(Code* code, ir::Value* value) : code(code), value(value) {}

  bool isWide() const { return value->type.isWide(); }

  Code* code = nullptr;
  ir::Value* value = nullptr;
  Literal literal = 0;
};

using Real = Number<double>;
using Int = Number<int64_t>;
using Reals = std::vector<Real>;

struct Format {
  int fractionBits;
  int bias;
  double leastNormal;
  // Adding it to a small number rounds that to an integer, which then fills the low bits.
  double rounder;
};

Format formatOf(Real x);
// The literal as a value of the type that `like` has.
Real constant(Real like, double literal);

Real operator+(Real a, Real b);
Real operator-(Real a, Real b);
Real operator*(Real a, Real b);
Real operator/(Real a, Real b);
Real operator-(Real x);
Real fma(Real a, Real b, Real c);
Real multiplyAdd(Real a, Real x, Real c);  // fused only where that is fast
Real abs(Real x);
Real sqrt(Real x);
Real floor(Real x);
Real rint(Real x);
// These two pass a NaN on.
Real atMost(Real x, double limit);
Real atLeast(Real x, double limit);

// On a GPU these start from its estimates, and so cost far less than `/` and sqrt(). They need moderate operands.
// Within 1.5 ULPs, if x and the result are in the range of normal floats. For a greater x it may be zero.
Real reciprocal(Real x);
// The nearest number or very nearly so, if b suits reciprocal() and `a` is not subnormal.
Real quotient(Real a, Real b);
// Likewise the square root, if x is finite, and zero or above 2^-70.
Real root(Real x);

Mask operator==(Real a, Real b);
Mask operator!=(Real a, Real b);
Mask operator<(Real a, Real b);
Mask operator<=(Real a, Real b);
Mask operator>(Real a, Real b);
Mask operator>=(Real a, Real b);
Mask operator&(Mask a, Mask b);
Mask operator|(Mask a, Mask b);
Mask operator!(Mask mask);
Real select(Mask mask, Real a, Real b);

Int operator+(Int a, Int b);
Int operator-(Int a, Int b);
Int operator*(Int a, Int b);
Int operator&(Int a, Int b);
Int operator|(Int a, Int b);
Int operator^(Int a, Int b);
// Counts are below the width, and `>>` fills with zeros.
Int operator<<(Int x, Int count);
Int operator>>(Int x, Int count);
Int shiftWithSign(Int x, Int count);
Mask hasAny(Int x, int64_t someBits);
Int select(Mask mask, Int a, Int b);

Int bitsOf(Real x);
Real fromBits(Int bits);
Int convert(Int x, ir::Scalar to);
Real convert(Real x, ir::Scalar to);
Real toDouble(Int x);

// Whether x is not between two positive bounds, which holds for NaN.
Mask isOutside(Real x, double least, double most);
Mask hasSignBit(Real x);
// Negates x if the top bit of `bits` is set.
Real flipSign(Real x, Int bits);

struct Polynomial {
  std::initializer_list<double> forFloats;
  std::initializer_list<double> forDoubles;

  Real operator()(Real x) const;
};

std::vector<ir::Value*> valuesOf(const Reals& reals);
Reals realsOf(Code& code, const std::vector<ir::Value*>& values);

}  // namespace tornado::passes::math
