#include "passes/analysis/bounds.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/analysis/multiples.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

// Values looked at for one question, which keeps the time linear in the kernel's size.
constexpr int kMaxEffort = 200;
constexpr int kDeepestReal = 6;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

bool isIntComparison(const Op& op) { return op.code >= Eq && op.code <= ULt && op.operands[0]->type == ir::kI32; }

// For `a - a / b * b`: the division.
const Op* divisionBehind(const Op& difference) {
  const Op* product = difference.code == Sub ? difference.operands[1]->producer(Mul) : nullptr;
  for (size_t side = 0; product != nullptr && side < 2; side++) {
    const Op* division = product->operands[side]->producer(Div);
    if (division != nullptr && division->operands == std::vector{difference.operands[0], product->operands[1 - side]})
      return division;
  }
  return nullptr;
}

}  // namespace

Bounds BoundsAnalysis::onlyIf(Value* condition, Bounds bounds) {
  if (condition == nullptr || at_.doubts(condition)) return {};
  const auto unless = [&](Value* end, int64_t extreme) {
    return end != nullptr ? at_.apply(Select, {condition, end, at_.i64(extreme)}) : nullptr;
  };
  return {unless(bounds.low, INT32_MIN), unless(bounds.high, INT32_MAX)};
}

Value* BoundsAnalysis::fits(Bounds bounds) {
  return both(And, both(Ge, bounds.low, at_.i64(INT32_MIN)), both(Le, bounds.high, at_.i64(INT32_MAX)));
}

Bounds BoundsAnalysis::corners(Opcode code, Bounds a, Bounds b) {
  const auto extreme = [&](Opcode pick) {
    return both(pick, both(pick, both(code, a.low, b.low), both(code, a.low, b.high)),
                both(pick, both(code, a.high, b.low), both(code, a.high, b.high)));
  };
  return {extreme(Min), extreme(Max)};
}

Bounds BoundsAnalysis::beforeWrapping(const Op& op) {
  const Bounds a = of(op.operands[0]);
  const Bounds b = of(op.operands.back());
  switch (op.code) {
    case Add: return {both(Add, a.low, b.low), both(Add, a.high, b.high)};
    case Sub: return {both(Sub, a.low, b.high), both(Sub, a.high, b.low)};
    case Neg: return {both(Sub, at_.i64(0), a.high), both(Sub, at_.i64(0), a.low)};
    case Mul: return corners(Mul, a, b);
    default: break;
  }
  Value* count = at_.find(op.operands[1]);
  if (count == nullptr) return {};
  count = both(And, count, version_.i32(31));
  return {both(op.code, a.low, count), both(op.code, a.high, count)};
}

Bounds BoundsAnalysis::ofArm(Value* condition, bool holds, Value* arm) {
  const Mark facts = mark();
  learn(condition, holds);
  const Bounds bounds = of(arm);
  forgetSince(facts);
  return bounds;
}

Bounds BoundsAnalysis::ofRemainder(Value* dividend, Value* divisor) {
  Value* zero = at_.i64(0);
  const Bounds a = of(dividend);
  const Bounds b = of(divisor);
  Value* most = both(Sub, b.high, at_.i64(1));
  return onlyIf(both(Gt, b.low, zero), {either(Max, both(Sub, zero, most), both(Min, a.low, zero)),
                                        either(Min, most, both(Max, a.high, zero))});
}

Value* BoundsAnalysis::highestOf(const LinearSum& sum) {
  Value* high = at_.i64(sum.constant);
  for (const auto& [value, factor] : sum.terms) {
    const Bounds term = of(value);
    high = both(Add, both(Mul, factor > 0 ? term.high : term.low, at_.i64(factor)), high);
  }
  // Twice the ints' reach is no bound, on either side.
  for (Value* condition : sum.conditions) {
    if (high != nullptr) high = at_.apply(Select, {condition, high, at_.i64(UINT32_MAX)});
  }
  return high;
}

Bounds BoundsAnalysis::ofRelatedSum(Value* value) {
  const LinearSum sum = relations_.sumOf(value);
  Bounds bounds;
  for (const LinearSum& larger : relations_.above(sum)) bounds.high = either(Min, bounds.high, highestOf(larger));
  for (const LinearSum& larger : relations_.above(LinearSum().add(sum, -1)))
    bounds.low = either(Max, bounds.low, both(Sub, at_.i64(0), highestOf(larger)));
  const auto withinInts = [&](Value* end) { return both(Max, both(Min, end, at_.i64(INT32_MAX)), at_.i64(INT32_MIN)); };
  return {withinInts(bounds.low), withinInts(bounds.high)};
}

// In `i * n + wave - 2 * i` the counter is not least in one term and greatest in the other.
Bounds BoundsAnalysis::ofCollectedTerms(Value* value) {
  std::map<Polynomial::Variable, std::vector<Polynomial::Terms::value_type>> termsBy;
  constexpr Polynomial::Variable kFixed = UINT32_MAX;
  const auto varies = [&](Polynomial::Variable variable) { return at_.find(subscripts_.valueOf(variable)) == nullptr; };
  const auto isInt = [&](Polynomial::Variable variable) { return subscripts_.valueOf(variable)->type == ir::kI32; };
  for (const auto& term : subscripts_.of(value).terms()) {
    const auto variable = std::ranges::find_if(term.first, varies);
    if (std::ranges::count_if(term.first, varies) > 1 || !std::ranges::all_of(term.first, isInt)) return {};
    termsBy[variable != term.first.end() ? *variable : kFixed].push_back(term);
  }
  const auto isRepeated = [&](const auto& entry) {
    const auto isNegative = [](const auto& term) { return static_cast<int32_t>(term.second) < 0; };
    return entry.first != kFixed && std::ranges::any_of(entry.second, isNegative) &&
           !std::ranges::all_of(entry.second, isNegative);
  };
  if (std::ranges::none_of(termsBy, isRepeated)) return {};

  // The factors may wrap: the sum is right in its low 32 bits, and so is right if it fits.
  Bounds sum{at_.i64(0), at_.i64(0)};
  Value* allFit = at_.module.constant(ir::kBool, 1);
  for (const auto& [variable, terms] : termsBy) {
    Value* factor = version_.i32(0);
    for (const auto& [variables, coefficient] : terms) {
      Value* product = version_.i32(static_cast<int32_t>(coefficient));
      for (const Polynomial::Variable other : variables) {
        if (other != variable) product = both(Mul, at_.find(subscripts_.valueOf(other)), product);
      }
      factor = both(Add, product, factor);
    }
    factor = at_.convert(factor, ir::kI64);
    const Bounds term =
        variable == kFixed ? Bounds{factor, factor} : corners(Mul, of(subscripts_.valueOf(variable)), {factor, factor});
    sum = {both(Add, sum.low, term.low), both(Add, sum.high, term.high)};
    allFit = both(And, allFit, fits(term));
  }
  return onlyIf(both(And, allFit, fits(sum)), sum);
}

// The ends of a float or a double that is made of ints and arguments, as a resampled position is. They are doubles, and
// NaN where the value may be out of all bounds.
Bounds BoundsAnalysis::ofReal(Value* value, int depth) {
  const auto real = [&](double number) { return at_.module.constant(ir::kF64, ir::bitsOf(number)); };
  const auto asReal = [&](Value* end) { return end != nullptr ? at_.convert(end, ir::kF64) : nullptr; };
  if (value->op == nullptr) return {asReal(at_.find(value)), asReal(at_.find(value))};
  if (value->kind != Value::Kind::Result || depth == kDeepestReal) return {};
  const Op& op = *value->op;
  const auto operand = [&](size_t place) { return ofReal(op.operands[place], depth + 1); };
  Bounds bounds;
  if (op.code == Convert && op.operands[0]->type == ir::kI32) {
    const Bounds whole = of(op.operands[0]);
    bounds = {asReal(whole.low), asReal(whole.high)};
  } else if (op.code == Convert && op.operands[0]->type.isFloat()) {
    bounds = operand(0);
  } else if (op.code == Floor || op.code == Ceil || op.code == Rint) {
    const Bounds a = operand(0);
    return a.low != nullptr ? Bounds{at_.apply(op.code, {a.low}), at_.apply(op.code, {a.high})} : a;
  } else if (op.code == Min || op.code == Max) {
    const Bounds a = operand(0);
    const Bounds b = operand(1);
    return {both(op.code, a.low, b.low), both(op.code, a.high, b.high)};
  } else if (op.code == Add || op.code == Sub || op.code == Mul || op.code == Div) {
    const Bounds b = operand(1);
    bounds = corners(op.code, operand(0), b);
    if (op.code == Div && bounds.low != nullptr)
      bounds.low = at_.apply(Select, {both(Gt, b.low, real(0)), bounds.low, real(kNaN)});
  }
  if (bounds.low == nullptr || bounds.high == nullptr) return {};
  // Outwards by more than any rounding, fusing or underflow, but not across zero.
  const auto widened = [&](Value* end, double direction) {
    Value* size = at_.apply(Abs, {end});
    Value* slack = both(Add, both(Mul, size, real(0x1p-20)), real(0x1p-120));
    Value* moved = both(Add, end, both(Mul, slack, real(direction)));
    if (direction < 0) moved = at_.apply(Select, {both(Ge, end, real(0)), both(Max, moved, real(0)), moved});
    return at_.apply(Select, {both(Lt, size, real(0x1p120)), moved, real(kNaN)});
  };
  return {widened(bounds.low, -1), widened(bounds.high, 1)};
}

Bounds BoundsAnalysis::ofOp(const Op& op) {
  Value* zero = at_.i64(0);
  Value* one = at_.i64(1);
  const auto between = [&](int64_t low, int64_t high) { return Bounds{at_.i64(low), at_.i64(high)}; };
  switch (op.code) {
    case Add:
    case Sub:
    case Mul:
    case Neg:
    case Shl:
    case Shr: {
      if (const Op* division = divisionBehind(op)) return ofRemainder(division->operands[0], division->operands[1]);
      Bounds bounds = beforeWrapping(op);
      if (op.code == Shr && bounds.low == nullptr && bounds.high == nullptr && op.operands[1]->isConstant())
        return between(INT32_MIN >> (op.operands[1]->bits & 31), INT32_MAX >> (op.operands[1]->bits & 31));
      bounds = onlyIf(fits(bounds), bounds);
      if (op.code != Add && op.code != Sub) return bounds;
      return intersect(intersect(bounds, ofRelatedSum(op.result())), ofCollectedTerms(op.result()));
    }
    case Abs: {
      const Bounds a = of(op.operands[0]);
      return onlyIf(both(Gt, a.low, at_.i64(INT32_MIN)), {zero, both(Max, a.high, both(Sub, zero, a.low))});
    }
    case Convert: {
      if (!op.operands[0]->type.isFloat()) return {};
      const Bounds real = ofReal(op.operands[0], 0);
      if (real.low == nullptr) return {};
      const auto truncated = [&](Value* end) { return at_.convert(at_.convert(end, ir::kI32), ir::kI64); };
      return onlyIf(both(Le, real.low, real.high), {truncated(real.low), truncated(real.high)});
    }
    case UShr: {
      const Bounds signedShift = beforeWrapping(op);
      if (signedShift.low != nullptr) return onlyIf(both(Ge, signedShift.low, zero), signedShift);
      const int count = op.operands[1]->isConstant() ? static_cast<int>(op.operands[1]->bits & 31) : 0;
      return count > 0 ? between(0, UINT32_MAX >> count) : Bounds{};
    }
    case Div: {
      const Bounds divisor = of(op.operands[1]);
      const Bounds safe{both(Max, divisor.low, one), both(Max, divisor.high, one)};
      return onlyIf(both(Gt, divisor.low, zero), corners(Div, of(op.operands[0]), safe));
    }
    case Rem: return ofRemainder(op.operands[0], op.operands[1]);
    case Min:
    case Max: {
      const Bounds a = of(op.operands[0]);
      const Bounds b = of(op.operands[1]);
      if (op.code == Min) return {both(Min, a.low, b.low), either(Min, a.high, b.high)};
      return {either(Max, a.low, b.low), both(Max, a.high, b.high)};
    }
    case And: {
      const Bounds mask = of(op.operands[of(op.operands[1]).low != nullptr ? 1 : 0]);
      return onlyIf(both(Ge, mask.low, zero), {zero, mask.high});
    }
    case Or: {
      const Bounds a = of(op.operands[0]);
      const Bounds b = of(op.operands[1]);
      const Bounds bounds{both(Max, a.low, b.low), both(Add, a.high, b.high)};
      return onlyIf(both(And, both(Ge, both(Min, a.low, b.low), zero), fits(bounds)), bounds);
    }
    case PopCount:
    case LeadingZeros:
    case TrailingZeros: return between(0, int64_t{8} * op.operands[0]->type.bytes());
    case Xor: {
      // As in a swizzle, which changes only the low bits.
      const Bounds a = of(op.operands[0]);
      const Bounds flips = of(op.operands[1]);
      if (flips.high == nullptr || !flips.high->isConstant() || flips.high->bits < 0) return {};
      const auto mask = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(flips.high->bits) + 1) - 1);
      return onlyIf(both(Ge, flips.low, zero), {both(And, a.low, at_.i64(~mask)), both(Or, a.high, at_.i64(mask))});
    }
    case Select: {
      const Bounds a = ofArm(op.operands[0], true, op.operands[1]);
      const Bounds b = ofArm(op.operands[0], false, op.operands[2]);
      return unite(a, b);
    }
    case LocalId:
    case GroupId: {
      if (version_.kernel.mapping != ir::Mapping::UserGrid) return {};
      Value* count = version_.grid(op.code == LocalId ? GroupSize : GroupCount, op.get<attr::Axis>().axis);
      return {zero, both(Sub, at_.convert(count, ir::kI64), one)};
    }
    case ToByte: return between(INT8_MIN, INT8_MAX);
    case ToShort: return between(INT16_MIN, INT16_MAX);
    case Load:
      if (op.memory->element.scalar == ir::Scalar::U16) return between(0, UINT16_MAX);
      if (op.memory->element == ir::kI16) return between(INT16_MIN, INT16_MAX);
      return op.memory->element == ir::kI8 ? between(INT8_MIN, INT8_MAX) : Bounds{};
    default: return {};
  }
}

// In `if (k + 32 < n)`, where k is a multiple of 32, the sum is one too. If k is a multiple of 4, `k % 32` is at
// most 28.
Value* BoundsAnalysis::roundedDown(Value* high, Value* value) {
  constexpr int kMostZeros = 10;
  const Op* sum = value->producer(Add);
  const bool isOffset = sum != nullptr && sum->operands[1]->isConstant();
  if (high == nullptr || (!isOffset && value->producer(Rem) == nullptr && value->producer(And) == nullptr)) return high;
  const auto [zeros, isNew] = zeros_.try_emplace(value);
  if (isNew) zeros->second = Multiples(version_).knownZeros(value, kMostZeros);
  return zeros->second == 0 ? high : both(And, high, at_.i64(-(int64_t{1} << zeros->second)));
}

Bounds BoundsAnalysis::of(Value* value) {
  if (value->type != ir::kI32) return {};
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  if (Value* uniform = at_.find(value)) {
    Value* wide = at_.convert(uniform, ir::kI64);
    return {wide, wide};
  }
  if (depth_ == 0) effort_ = 0;
  if (++effort_ > kMaxEffort) return {};
  depth_++;
  Bounds bounds = value->kind == Value::Kind::Result ? ofOp(*value->op) : Bounds{};
  if (value->kind == Value::Kind::Argument && value->op->code == For && value == ir::counterOf(*value->op))
    bounds = {of(ir::beginOf(*value->op)).low, both(Sub, of(ir::endOf(*value->op)).high, at_.i64(1))};
  depth_--;
  if (value->producer(Add) == nullptr) bounds.high = roundedDown(bounds.high, value);
  if (const auto found = narrowed_.find(value); found != narrowed_.end())
    bounds = intersect(bounds, {found->second.low, roundedDown(found->second.high, value)});
  return known_[value] = bounds;
}

Value* BoundsAnalysis::guarantee(Value* condition, bool holds) {
  if (Value* uniform = at_.find(condition)) return holds ? uniform : at_.apply(Not, {uniform});
  if (condition->kind != Value::Kind::Result) return nullptr;
  const Op& test = *condition->op;
  if (test.code == Not) return guarantee(test.operands[0], !holds);
  if (test.code == And || test.code == Or) {
    Value* first = guarantee(test.operands[0], holds);
    Value* second = guarantee(test.operands[1], holds);
    return (test.code == And) == holds ? both(And, first, second) : either(Or, first, second);
  }
  if (!isIntComparison(test) || (test.code == ULt && !holds)) return nullptr;
  const Bounds a = of(test.operands[0]);
  const Bounds b = of(test.operands[1]);
  const Opcode code = holds ? test.code : ir::inverted(test.code);
  switch (code) {
    case ULt: return both(And, both(Ge, a.low, at_.i64(0)), both(Lt, a.high, b.low));
    case Eq: {
      // A test of alignment, such as `(34 * k & 1) == 0`.
      Value* low = both(Eq, a.low, b.high);
      return both(And, low, both(Eq, a.high, b.low));
    }
    case Ne: return either(Or, both(Lt, a.high, b.low), both(Gt, a.low, b.high));
    case Lt:
    case Le: return both(code, a.high, b.low);
    case Gt:
    case Ge: return both(code, a.low, b.high);
    default: return nullptr;
  }
}

Value* BoundsAnalysis::guaranteeUnreached() {
  for (const Fact& fact : facts_) {
    const Bounds bounds = narrowed_.at(fact.value);
    Value* isEmpty = fact.value->kind == Value::Kind::Argument ? both(Gt, bounds.low, bounds.high) : nullptr;
    if (isEmpty != nullptr && version_.expected(isEmpty) == 1) return isEmpty;
  }
  return nullptr;
}

}  // namespace tornado::passes
