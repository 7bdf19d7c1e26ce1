#include "passes/analysis/bounds.h"

#include <algorithm>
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

bool isIntComparison(const Op& op) { return op.code >= Eq && op.code <= ULt && op.operands[0]->type == ir::kI32; }

// Such as the stride of a tree reduction.
bool onlyHalves(const Value* variable, size_t argument, const ir::LoopInfo& info) {
  return std::ranges::all_of(info.continues(), [&](const Op* jump) {
    const Op* next = jump->operands[argument]->kind == Value::Kind::Result ? jump->operands[argument]->op : nullptr;
    if (next == nullptr || next->operands.size() != 2 || next->operands[0] != variable) return false;
    return next->code == Shr || (next->code == Div && next->operands[1]->isConstant() && next->operands[1]->bits > 0);
  });
}

}  // namespace

Value* BoundsAnalysis::both(Opcode code, Value* a, Value* b) {
  return a != nullptr && b != nullptr ? version_.host(code, {a, b}) : nullptr;
}

Value* BoundsAnalysis::either(Opcode code, Value* a, Value* b) {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  return version_.host(code, {a, b});
}

Bounds BoundsAnalysis::intersect(Bounds a, Bounds b) {
  return {either(Max, a.low, b.low), either(Min, a.high, b.high)};
}

void BoundsAnalysis::narrow(const Value* value, Bounds bounds) {
  if (value->isConstant() || (bounds.low == nullptr && bounds.high == nullptr)) return;
  Bounds& all = narrowed_[value];
  facts_.push_back({value, std::exchange(all, intersect(all, bounds))});
  known_.clear();
}

void BoundsAnalysis::forgetSince(size_t count) {
  if (count == facts_.size()) return;
  for (; facts_.size() > count; facts_.pop_back()) narrowed_[facts_.back().value] = facts_.back().before;
  known_.clear();
}

void BoundsAnalysis::learnOrder(Value* less, Value* greater, int gap) {
  Value* high = both(Sub, of(greater).high, version_.i64(gap));
  Value* low = both(Add, of(less).low, version_.i64(gap));
  narrow(less, {.high = high});
  narrow(greater, {.low = low});
}

void BoundsAnalysis::learn(Value* condition, bool holds) {
  if (condition->kind != Value::Kind::Result) return;
  const Op& test = *condition->op;
  if (test.code == Not) learn(test.operands[0], !holds);
  if (test.code == (holds ? And : Or)) {
    for (Value* part : test.operands) learn(part, holds);
  }
  if (!isIntComparison(test)) return;
  Value* a = test.operands[0];
  Value* b = test.operands[1];
  if (test.code == ULt) {
    const Bounds limit = of(b);
    Value* isLength = both(Ge, limit.low, version_.i64(0));
    if (holds) narrow(a, onlyIf(isLength, {version_.i64(0), both(Sub, limit.high, version_.i64(1))}));
    return;
  }
  const Opcode code = holds ? test.code : ir::inverted(test.code);
  if (code == Ne) {
    // As in `if (x == 0) ... else a[x - 1]`.
    const Bounds own = of(a);
    const Bounds other = of(b);
    if (other.low == nullptr || other.low != other.high) return;
    const auto trimmed = [&](Value* end, int step) {
      if (end == nullptr) return end;
      return version_.host(Select, {both(Eq, end, other.low), both(Add, end, version_.i64(step)), end});
    };
    narrow(a, {trimmed(own.low, 1), trimmed(own.high, -1)});
    return;
  }
  const int gap = code == Lt || code == Gt ? 1 : 0;
  if (code != Gt && code != Ge) learnOrder(a, b, gap);
  if (code != Lt && code != Le) learnOrder(b, a, gap);
}

void BoundsAnalysis::enterParallel(const Op& parallel) {
  narrow(parallel.body().arguments[0], {version_.i64(0), both(Sub, of(parallel.operands[0]).high, version_.i64(1))});
}

void BoundsAnalysis::enterLoop(const Op& loop) {
  for (size_t i = 0; i < loop.operands.size(); i++) {
    if (loop.operands[i]->type == ir::kI32) narrow(loop.body().arguments[i], ofCounter(loop, i));
  }
}

Bounds BoundsAnalysis::ofCounter(const Op& loop, size_t argument) {
  const ir::LoopInfo info(loop);
  const Value* variable = loop.body().arguments[argument];
  Value* zero = version_.i64(0);
  if (onlyHalves(variable, argument, info)) {
    const Bounds start = of(loop.operands[argument]);
    return {both(Min, start.low, zero), both(Max, start.high, zero)};
  }
  const auto counted = ir::matchCountedLoop(loop, info);
  if (!counted || counted->argument != argument || counted->comparison == Eq || counted->comparison == Ne) return {};
  const Bounds start = of(counted->start);
  const Bounds bound = of(counted->bound);
  Bounds step = of(ir::LoopInfo::step(*counted->increment, variable));
  if (counted->increment->code == Sub) step = {both(Sub, zero, step.high), both(Sub, zero, step.low)};
  Value* gap = version_.i64(counted->comparison == Lt || counted->comparison == Gt ? 1 : 0);
  // A counter that cannot step past the end of the ints never comes back behind its start.
  if (counted->comparison == Gt || counted->comparison == Ge) {
    Value* last = both(Add, bound.low, gap);
    Value* stays = both(Ge, both(Add, last, step.low), version_.i64(INT32_MIN));
    return onlyIf(both(And, both(Le, step.high, zero), stays), {last, start.high});
  }
  Value* last = both(Sub, bound.high, gap);
  Value* stays = both(Le, both(Add, last, step.high), version_.i64(INT32_MAX));
  if (start.low != nullptr && start.low == start.high && step.low != nullptr && step.low == step.high)
    last = both(Sub, last, both(Rem, both(Sub, last, start.low), both(Max, step.low, version_.i64(1))));
  return onlyIf(both(And, both(Ge, step.low, zero), stays), {start.low, last});
}

Bounds BoundsAnalysis::onlyIf(Value* condition, Bounds bounds) {
  if (condition == nullptr || version_.expected(condition) == 0) return {};
  const auto unless = [&](Value* end, int64_t extreme) {
    return end != nullptr ? version_.host(Select, {condition, end, version_.i64(extreme)}) : nullptr;
  };
  return {unless(bounds.low, INT32_MIN), unless(bounds.high, INT32_MAX)};
}

Value* BoundsAnalysis::fits(Bounds bounds) {
  return both(And, both(Ge, bounds.low, version_.i64(INT32_MIN)), both(Le, bounds.high, version_.i64(INT32_MAX)));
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
    case Neg: return {both(Sub, version_.i64(0), a.high), both(Sub, version_.i64(0), a.low)};
    case Mul: return corners(Mul, a, b);
    default: break;
  }
  Value* count = version_.onHost(op.operands[1]);
  if (count == nullptr) return {};
  count = both(And, count, version_.i32(31));
  return {both(op.code, a.low, count), both(op.code, a.high, count)};
}

Bounds BoundsAnalysis::ofArm(Value* condition, bool holds, Value* arm) {
  const size_t facts = factCount();
  learn(condition, holds);
  const Bounds bounds = of(arm);
  forgetSince(facts);
  return bounds;
}

Bounds BoundsAnalysis::ofOp(const Op& op) {
  Value* zero = version_.i64(0);
  Value* one = version_.i64(1);
  const auto between = [&](int64_t low, int64_t high) { return Bounds{version_.i64(low), version_.i64(high)}; };
  switch (op.code) {
    case Add:
    case Sub:
    case Mul:
    case Neg:
    case Shl:
    case Shr: {
      const Bounds bounds = beforeWrapping(op);
      return onlyIf(fits(bounds), bounds);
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
    case Rem: {
      const Bounds a = of(op.operands[0]);
      const Bounds divisor = of(op.operands[1]);
      Value* most = both(Sub, divisor.high, one);
      return onlyIf(both(Gt, divisor.low, zero), {either(Max, both(Sub, zero, most), both(Min, a.low, zero)),
                                                  either(Min, most, both(Max, a.high, zero))});
    }
    case Min:
    case Max: {
      const Bounds a = of(op.operands[0]);
      const Bounds b = of(op.operands[1]);
      if (op.code == Min) return {both(Min, a.low, b.low), either(Min, a.high, b.high)};
      return {either(Max, a.low, b.low), both(Max, a.high, b.high)};
    }
    case And: {
      const Bounds mask = of(op.operands[1]);
      return onlyIf(both(Ge, mask.low, zero), {zero, mask.high});
    }
    case Xor: {
      // As in a swizzle, which changes only the low bits.
      const Bounds a = of(op.operands[0]);
      const Bounds flips = of(op.operands[1]);
      if (flips.high == nullptr || !flips.high->isConstant() || flips.high->bits < 0) return {};
      const auto mask = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(flips.high->bits) + 1) - 1);
      return onlyIf(both(Ge, flips.low, zero),
                    {both(And, a.low, version_.i64(~mask)), both(Or, a.high, version_.i64(mask))});
    }
    case Select: {
      const Bounds a = ofArm(op.operands[0], true, op.operands[1]);
      const Bounds b = ofArm(op.operands[0], false, op.operands[2]);
      return {both(Min, a.low, b.low), both(Max, a.high, b.high)};
    }
    case LocalId:
    case GroupId: {
      if (version_.kernel.mapping != ir::Mapping::UserGrid) return {};
      Value* count = version_.grid(op.code == LocalId ? GroupSize : GroupCount, op.get<attr::Axis>().axis);
      return {zero, both(Sub, version_.convert(count, ir::kI64), one)};
    }
    case ToByte: return between(INT8_MIN, INT8_MAX);
    case Load: return op.memory->element == ir::kI8 ? between(INT8_MIN, INT8_MAX) : Bounds{};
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
  return zeros->second == 0 ? high : both(And, high, version_.i64(-(int64_t{1} << zeros->second)));
}

Bounds BoundsAnalysis::of(Value* value) {
  if (value->type != ir::kI32) return {};
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  if (Value* uniform = version_.onHost(value)) {
    Value* wide = version_.convert(uniform, ir::kI64);
    return {wide, wide};
  }
  if (depth_ == 0) effort_ = 0;
  if (++effort_ > kMaxEffort) return {};
  depth_++;
  Bounds bounds = value->kind == Value::Kind::Result ? ofOp(*value->op) : Bounds{};
  if (value->kind == Value::Kind::Argument && value->op->code == For && value == ir::counterOf(*value->op))
    bounds = {of(ir::beginOf(*value->op)).low, both(Sub, of(ir::endOf(*value->op)).high, version_.i64(1))};
  depth_--;
  if (value->producer(Add) == nullptr) bounds.high = roundedDown(bounds.high, value);
  if (const auto found = narrowed_.find(value); found != narrowed_.end())
    bounds = intersect(bounds, {found->second.low, roundedDown(found->second.high, value)});
  return known_[value] = bounds;
}

Value* BoundsAnalysis::guarantee(Value* condition) { return guarantee(condition, true); }

Value* BoundsAnalysis::guarantee(Value* condition, bool holds) {
  if (Value* uniform = version_.onHost(condition)) return holds ? uniform : version_.host(Not, {uniform});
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
    case ULt: return both(And, both(Ge, a.low, version_.i64(0)), both(Lt, a.high, b.low));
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

Value* BoundsAnalysis::guaranteeExact(const Op& op) { return fits(beforeWrapping(op)); }

}  // namespace tornado::passes
