#include "passes/math/numbers.h"

#include <algorithm>
#include <span>
#include <type_traits>

namespace tornado::passes::math {
namespace {

using enum ir::Opcode;
using ir::Opcode;
using ir::Scalar;
using ir::Type;
using ir::Value;

Value* valueOf(const Code& code, Type type, Real x) {
  if (x.value != nullptr) return x.value;
  const ir::Bits bits = type.isWide() ? ir::bitsOf(x.literal) : ir::bitsOf(static_cast<float>(x.literal));
  return code.builder.module.constant(type, bits);
}

Value* valueOf(const Code& code, Type type, Int x) {
  if (x.value != nullptr) return x.value;
  return code.builder.module.constant(type, type.isWide() ? x.literal : static_cast<int32_t>(x.literal));
}

// One of the operands is no literal.
template <typename Operand>
Operand firstTyped(std::initializer_list<Operand> operands) {
  return *std::ranges::find_if(operands, [](const Operand& x) { return x.value != nullptr; });
}

template <typename Result, typename Operand>
Result apply(Opcode opcode, std::initializer_list<Operand> operands) {
  const Operand typed = firstTyped(operands);
  std::vector<Value*> values;
  for (const Operand& x : operands) values.push_back(valueOf(*typed.code, typed.value->type, x));
  return {typed.code, typed.code->builder.apply(opcode, std::move(values))};
}

template <typename T>
T choose(Mask mask, T a, T b) {
  Code& code = *mask.code;
  Type type = std::is_same_v<T, Real> ? code.real : code.real.with(code.real.isWide() ? Scalar::I64 : Scalar::I32);
  if (a.value != nullptr || b.value != nullptr) type = (a.value != nullptr ? a : b).value->type;
  Value* ifSet = valueOf(code, type, a);
  Value* ifClear = valueOf(code, type, b);
  if (mask.value->isConstant()) return {&code, mask.value->is(0) ? ifClear : ifSet};
  return {&code, code.builder.select(mask.value, ifSet, ifClear)};
}

Int shift(Opcode opcode, Int x, Int count) {
  ir::Builder& builder = x.code->builder;
  Value* places = valueOf(*x.code, x.value->type.with(Scalar::I32), count);
  if (x.value->isConstant() && places->isConstant()) return {x.code, builder.apply(opcode, {x.value, places})};
  ir::Op* op = builder.append(opcode, {x.value, places});
  op->get<attr::Arithmetic>().isInRange = true;
  return {x.code, builder.module.addResult(*op, x.value->type)};
}

Value* cast(Code& code, Value* value, Scalar to) {
  return value->type.scalar == to ? value : code.builder.convert(value, value->type.with(to));
}

// Of every `step`th coefficient.
Real horner(Real x, std::span<const double> coefficients, size_t step) {
  if (coefficients.size() <= step) return coefficients[0];
  return multiplyAdd(horner(x, coefficients.subspan(step), step), x, coefficients[0]);
}

}  // namespace

Format formatOf(Real x) {
  return x.isWide() ? Format{52, 1023, 0x1p-1022, 0x1.8p52} : Format{23, 127, 0x1p-126, 0x1.8p23};
}
Real constant(Real like, double literal) { return {like.code, valueOf(*like.code, like.value->type, Real(literal))}; }

Real operator+(Real a, Real b) { return apply<Real>(Add, {a, b}); }
Real operator-(Real a, Real b) { return apply<Real>(Sub, {a, b}); }
Real operator*(Real a, Real b) { return apply<Real>(Mul, {a, b}); }
Real operator/(Real a, Real b) { return apply<Real>(Div, {a, b}); }
Real operator-(Real x) { return apply<Real>(Neg, {x}); }
Real abs(Real x) { return apply<Real>(Abs, {x}); }
Real sqrt(Real x) { return apply<Real>(Sqrt, {x}); }
Real floor(Real x) { return apply<Real>(Floor, {x}); }
Real rint(Real x) { return apply<Real>(Rint, {x}); }
Real atMost(Real x, double limit) { return apply<Real, Real>(Min, {x, limit}); }
Real atLeast(Real x, double limit) { return apply<Real, Real>(Max, {x, limit}); }

// Without the instruction, `fma` is a slow call. A double holds the product of floats, and rounding twice costs them
// no accuracy that counts here.
Real fma(Real a, Real b, Real c) {
  const Real typed = firstTyped({a, b, c});
  if (typed.code->target.hasFma || typed.isWide()) return apply<Real>(Fma, {a, b, c});
  const auto widen = [&](Real x) { return convert(x.value != nullptr ? x : constant(typed, x.literal), Scalar::F64); };
  const Reals wide{widen(a), widen(b), widen(c)};
  return convert(wide[0] * wide[1] + wide[2], Scalar::F32);
}

Real multiplyAdd(Real a, Real x, Real c) { return x.code->target.hasFma ? fma(a, x, c) : a * x + c; }

Real reciprocal(Real x) {
  if (!x.code->isForGpu()) return 1 / x;
  const Real rough = convert(apply<Real>(EstimateReciprocal, {convert(x, Scalar::F32)}), x.value->type.scalar);
  if (!x.isWide()) return rough;
  const Real error = fma(-x, rough, 1);
  return fma(fma(error, error, error), rough, rough);
}

Real quotient(Real a, Real b) {
  if (!b.code->isForGpu()) return a / b;
  const Real inverse = reciprocal(b);
  const Real rough = a * inverse;
  return fma(fma(-rough, b, a), inverse, rough);
}

Real root(Real x) {
  if (!x.code->isForGpu() || x.isWide()) return sqrt(x);
  const auto inverse = apply<Real>(EstimateReciprocalRoot, {x + 0x1p-100});  // finite for zero too
  const Real rough = x * inverse;
  const Real shortfall = fma(-rough, rough, x);
  return fma(shortfall, 0.5 * inverse, rough);
}

Mask operator==(Real a, Real b) { return apply<Mask>(Eq, {a, b}); }
Mask operator!=(Real a, Real b) { return apply<Mask>(Ne, {a, b}); }
Mask operator<(Real a, Real b) { return apply<Mask>(Lt, {a, b}); }
Mask operator<=(Real a, Real b) { return apply<Mask>(Le, {a, b}); }
Mask operator>(Real a, Real b) { return apply<Mask>(Gt, {a, b}); }
Mask operator>=(Real a, Real b) { return apply<Mask>(Ge, {a, b}); }
Mask operator&(Mask a, Mask b) { return {a.code, a.code->builder.apply(And, {a.value, b.value})}; }
Mask operator|(Mask a, Mask b) { return {a.code, a.code->builder.apply(Or, {a.value, b.value})}; }
Mask operator!(Mask mask) { return {mask.code, mask.code->builder.negate(mask.value)}; }
Real select(Mask mask, Real a, Real b) { return choose(mask, a, b); }

Int operator+(Int a, Int b) { return apply<Int>(Add, {a, b}); }
Int operator-(Int a, Int b) { return apply<Int>(Sub, {a, b}); }
Int operator*(Int a, Int b) { return apply<Int>(Mul, {a, b}); }
Int operator&(Int a, Int b) { return apply<Int>(And, {a, b}); }
Int operator|(Int a, Int b) { return apply<Int>(Or, {a, b}); }
Int operator^(Int a, Int b) { return apply<Int>(Xor, {a, b}); }
Int operator<<(Int x, Int count) { return shift(Shl, x, count); }
Int operator>>(Int x, Int count) { return shift(UShr, x, count); }
Int shiftWithSign(Int x, Int count) { return shift(Shr, x, count); }
Mask hasAny(Int x, int64_t someBits) { return apply<Mask, Int>(Ne, {x & someBits, 0}); }
Int select(Mask mask, Int a, Int b) { return choose(mask, a, b); }

Int bitsOf(Real x) { return apply<Int>(Bitcast, {x}); }
Real fromBits(Int bits) { return apply<Real>(Bitcast, {bits}); }
Int convert(Int x, Scalar to) { return {x.code, cast(*x.code, x.value, to)}; }
Real convert(Real x, Scalar to) { return {x.code, cast(*x.code, x.value, to)}; }
Real toDouble(Int x) { return {x.code, cast(*x.code, x.value, Scalar::F64)}; }

// Positive numbers have the order of their bits, so one unsigned comparison tests both bounds.
Mask isOutside(Real x, double least, double most) {
  const Int first = bitsOf(constant(x, least));
  const Int span = bitsOf(constant(x, most)) - first;
  return apply<Mask>(ULt, {span, bitsOf(x) - first});
}

Mask hasSignBit(Real x) { return apply<Mask, Int>(Lt, {bitsOf(x), 0}); }
Real flipSign(Real x, Int bits) {
  const Int sign = bits & bitsOf(constant(x, -0.0));
  return fromBits(bitsOf(x) ^ sign);
}

Real Polynomial::operator()(Real x) const {
  constexpr size_t kLongestChain = 8;
  const std::span<const double> all = x.isWide() ? forDoubles : forFloats;
  if (all.size() <= kLongestChain || x.code->isForGpu()) return horner(x, all, 1);
  // Two chains, which a CPU overlaps. The largest term still comes last.
  const Real square = x * x;
  const Real even = horner(square, all.subspan(2), 2);
  return multiplyAdd(multiplyAdd(even, x, horner(square, all.subspan(1), 2)), x, all[0]);
}

std::vector<Value*> valuesOf(const Reals& reals) {
  std::vector<Value*> values(reals.size());
  std::ranges::transform(reals, values.begin(), &Real::value);
  return values;
}

Reals realsOf(Code& code, const std::vector<Value*>& values) {
  Reals reals;
  reals.reserve(values.size());
  for (Value* value : values) reals.emplace_back(&code, value);
  return reals;
}

}  // namespace tornado::passes::math
