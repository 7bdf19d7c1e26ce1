#include "ir/evaluate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "support/error.h"

namespace tornado::ir {
namespace {

using enum Opcode;

[[noreturn]] void cannotEvaluate(Opcode code) { fail(ErrorKind::Internal, "cannot evaluate {}", info(code).mnemonic); }

template <typename T>
bool compare(Opcode code, T a, T b) {
  switch (code) {
    case Eq: return a == b;
    case Ne: return a != b;
    case Lt: return a < b;
    case Le: return a <= b;
    case Gt: return a > b;
    case Ge: return a >= b;
    default: cannotEvaluate(code);
  }
}

template <typename Int>
Int integerOp(Opcode code, Int a, Int b) {
  using Unsigned = std::make_unsigned_t<Int>;
  const auto x = static_cast<Unsigned>(a);
  const auto y = static_cast<Unsigned>(b);
  const int shift = static_cast<int>(y % std::numeric_limits<Unsigned>::digits);
  switch (code) {
    case Add: return static_cast<Int>(x + y);
    case Sub: return static_cast<Int>(x - y);
    case Mul: return static_cast<Int>(x * y);
    case Div: return b == 0 ? 0 : b == -1 ? static_cast<Int>(0 - x) : a / b;
    case Rem: return b == 0 || b == -1 ? 0 : a % b;
    case Min: return std::min(a, b);
    case Max: return std::max(a, b);
    case Neg: return static_cast<Int>(0 - x);
    case Abs: return a < 0 ? static_cast<Int>(0 - x) : a;
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case Not: return ~a;
    case Shl: return static_cast<Int>(x << shift);
    case Shr: return a >> shift;
    case UShr: return static_cast<Int>(x >> shift);
    case PopCount: return std::popcount(x);
    case LeadingZeros: return std::countl_zero(x);
    case TrailingZeros: return std::countr_zero(x);
    case ULt: return x < y ? 1 : 0;
    default: return compare(code, a, b) ? 1 : 0;
  }
}

// sin(pi * x + quarterTurns * pi / 2). The reduction is exact, so whole and half turns give exact answers.
double sinPi(double x, int quarterTurns) {
  if (!std::isfinite(x)) return std::numeric_limits<double>::quiet_NaN();
  const double turn = std::fmod(x, 2.0);
  const double quarters = std::rint(2 * turn);
  const long double angle = (turn - (quarters / 2)) * std::numbers::pi_v<long double>;
  const int quadrant = (static_cast<int>(quarters) + quarterTurns) & 3;
  const auto magnitude = static_cast<double>(quadrant % 2 == 0 ? std::sin(angle) : std::cos(angle));
  if (magnitude == 0) return quarterTurns == 0 ? std::copysign(0.0, x) : 0.0;
  return quadrant < 2 ? magnitude : -magnitude;
}

double inexactFunction(Opcode code, double a, double b) {
  switch (code) {
    case Sin: return std::sin(a);
    case Cos: return std::cos(a);
    case Tan: return std::tan(a);
    case SinPi: return sinPi(a, 0);
    case CosPi: return sinPi(a, 1);
    case Asin: return std::asin(a);
    case Acos: return std::acos(a);
    case Atan: return std::atan(a);
    case Sinh: return std::sinh(a);
    case Cosh: return std::cosh(a);
    case Tanh: return std::tanh(a);
    case Asinh: return std::asinh(a);
    case Acosh: return std::acosh(a);
    case Exp: return std::exp(a);
    case Expm1: return std::expm1(a);
    case Log: return std::log(a);
    case Log2: return std::log2(a);
    case Log10: return std::log10(a);
    case Log1p: return std::log1p(a);
    case Cbrt: return static_cast<double>(std::cbrt(static_cast<long double>(a)));
    case Atan2: return std::atan2(a, b);
    case Pow: return std::abs(a) == 1 && !std::isfinite(b) ? std::numeric_limits<double>::quiet_NaN() : std::pow(a, b);
    case Hypot: return std::hypot(a, b);
    default: cannotEvaluate(code);
  }
}

template <typename Real>
Real realOp(Opcode code, Real a, Real b, Real c) {
  switch (code) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case Rem: return std::fmod(a, b);
    case Min: return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
    case Max: return std::isnan(a) || a > b || (a == b && !std::signbit(a)) ? a : b;
    case Neg: return -a;
    case Abs: return std::abs(a);
    case Sqrt: return std::sqrt(a);
    case Floor: return std::floor(a);
    case Ceil: return std::ceil(a);
    case Rint: return std::rint(a);
    case Fma: return std::fma(a, b, c);
    case Remainder: return std::remainder(a, b);
    default: return static_cast<Real>(inexactFunction(code, a, b));
  }
}

template <typename Int>
Int saturate(double value) {
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(std::numeric_limits<Int>::max())) return std::numeric_limits<Int>::max();
  if (value <= static_cast<double>(std::numeric_limits<Int>::min())) return std::numeric_limits<Int>::min();
  return static_cast<Int>(value);
}

double realValue(Type type, Bits bits) { return type.isWide() ? asDouble(bits) : asFloat(bits); }

Bits convert(Type to, Type from, Bits bits) {
  if (!from.isFloat()) {
    if (to.isFloat()) return to.isWide() ? bitsOf(static_cast<double>(bits)) : bitsOf(static_cast<float>(bits));
    return to.isWide() ? bits : static_cast<int32_t>(bits);
  }
  const double value = realValue(from, bits);
  if (to.isFloat()) return to.isWide() ? bitsOf(value) : bitsOf(static_cast<float>(value));
  return to.isWide() ? saturate<int64_t>(value) : saturate<int32_t>(value);
}

Bits signedByte(Bits bits) { return ((bits & 0xff) ^ 0x80) - 0x80; }

Bits dotOfBytes(Bits a, Bits b, Bits sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += signedByte(a >> shift) * signedByte(b >> shift);
  return static_cast<int32_t>(sum);
}

}  // namespace

Bits evaluate(Opcode code, Type resultType, Type operandType, std::span<const Bits> operands) {
  const Bits a = operands[0];
  const Bits b = operands.size() > 1 ? operands[1] : 0;
  const Bits c = operands.size() > 2 ? operands[2] : 0;
  switch (code) {
    case Select: return a != 0 ? b : c;
    case Convert: return convert(resultType, operandType, a);
    case Bitcast:
      if (resultType.isWide()) return a;
      return resultType.isFloat() ? Bits{static_cast<uint32_t>(a)} : Bits{static_cast<int32_t>(a)};
    case ToByte: return signedByte(a);
    case ToShort: return static_cast<int16_t>(a);
    case HalfToFloat: return bitsOf(static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(a))));
    case FloatToHalf: return std::bit_cast<int16_t>(static_cast<_Float16>(asFloat(a)));
    case Dp4a: return dotOfBytes(a, b, c);
    default: break;
  }
  if (operandType.isFloat()) {
    if (resultType.isBool()) return compare(code, realValue(operandType, a), realValue(operandType, b)) ? 1 : 0;
    if (operandType.isWide()) return bitsOf(realOp(code, asDouble(a), asDouble(b), asDouble(c)));
    return bitsOf(realOp(code, asFloat(a), asFloat(b), asFloat(c)));
  }
  if (operandType.isWide()) return integerOp(code, a, b);
  const Bits result = integerOp(code, static_cast<int32_t>(a), static_cast<int32_t>(b));
  return operandType.isBool() ? result & 1 : result;
}

}  // namespace tornado::ir
