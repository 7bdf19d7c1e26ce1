// Every footprint that is kept describes ints, so that no sum or product here overflows 64 bits, and none wrapped in
// the kernel.
#include "passes/footprint.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/evaluate.h"
#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool isInt(int64_t value) { return std::in_range<int32_t>(value); }

Footprint scaled(const Footprint& footprint, int64_t factor) {
  const auto [low, high] = std::minmax({footprint.low * factor, footprint.high * factor});
  return {footprint.stride * factor, low, high};
}

Footprint sum(const Footprint& a, const Footprint& b) { return {a.stride + b.stride, a.low + b.low, a.high + b.high}; }

std::optional<int64_t> constantOf(const std::optional<Footprint>& footprint) {
  return footprint && footprint->stride == 0 && footprint->width() == 1 ? std::optional(footprint->low) : std::nullopt;
}

}  // namespace

Interval Footprint::over(Interval iterations) const {
  const auto [least, most] = std::minmax({stride * iterations.first, stride * (iterations.end - 1)});
  return {least + low, most + high + 1};
}

Footprints::Footprints(const ir::Function& function, std::span<const ir::Bits> parameters)
    : function_(function), parameters_(parameters) {}

std::optional<ir::Bits> Footprints::valueOf(const Value* value) {
  if (value->isConstant()) return value->bits;
  if (value->kind == Value::Kind::Parameter) {
    const size_t index = std::ranges::find(function_.parameters, value) - function_.parameters.begin();
    consulted_.insert(index);
    return parameters_[index];
  }
  if (value->kind != Value::Kind::Result || !ir::canEvaluate(value->op->code)) return std::nullopt;
  if (const auto found = values_.find(value); found != values_.end()) return found->second;
  std::vector<ir::Bits> operands;
  for (const Value* operand : value->op->operands) {
    const std::optional<ir::Bits> bits = valueOf(operand);
    if (!bits) return values_[value] = std::nullopt;
    operands.push_back(*bits);
  }
  return values_[value] = ir::evaluate(value->op->code, value->type, value->op->operands[0]->type, operands);
}

std::optional<int64_t> Footprints::stepOf(const Op* increment, const Value* counter) {
  const auto step = increment != nullptr ? valueOf(ir::LoopInfo::step(*increment, counter)) : std::nullopt;
  if (!step || !isInt(*step)) return std::nullopt;
  return increment->code == Sub ? -*step : *step;
}

Interval Footprints::enter(const Op& loop, int64_t count) {
  const ir::LoopInfo info(loop);
  std::vector<std::pair<const Value*, Footprint>> counters;
  for (size_t i = 0; i < loop.operands.size(); ++i) {
    const Value* counter = loop.body().arguments[i];
    const std::optional<int64_t> step = stepOf(info.increment(i), counter);
    const std::optional<int64_t> start = valueOf(loop.operands[i]);
    if (step && start && isInt(*start)) counters.emplace_back(counter, Footprint{*step, *start, *start});
  }
  const Footprint lead = counters.empty() ? Footprint{} : counters.front().second;
  int64_t first = lead.stride > 0 && lead.low > 0 ? lead.low / lead.stride : 0;
  if (!isInt(first + count)) first = 0;

  iterations_ = {first, first + std::max<int64_t>(count, 1)};
  footprints_.clear();
  for (const Value* counter : loop.body().arguments) footprints_[counter] = std::nullopt;
  for (const auto& [counter, footprint] : counters) {
    const int64_t atZero = footprint.low - footprint.stride * first;
    footprints_[counter] = ifInt({footprint.stride, atZero, atZero});
  }
  return {first, first + count};
}

std::optional<Footprint> Footprints::of(const Value* value) {
  if (const auto found = footprints_.find(value); found != footprints_.end()) return found->second;
  const std::optional<Footprint> footprint = value->type.isInteger() ? derive(value) : std::nullopt;
  return footprints_[value] = footprint ? ifInt(*footprint) : std::nullopt;
}

std::optional<Footprint> Footprints::derive(const Value* value) {
  if (const std::optional<ir::Bits> bits = valueOf(value)) return Footprint{0, *bits, *bits};
  if (value->kind == Value::Kind::Argument) return ofInnerCounter(value);
  const Op& op = *value->op;
  if (op.code == Convert) return of(op.operands[0]);
  if (op.code == Neg) {
    const std::optional<Footprint> operand = of(op.operands[0]);
    return operand ? std::optional(scaled(*operand, -1)) : std::nullopt;
  }
  return op.isPure() && op.operands.size() == 2 ? ofBinary(op) : std::nullopt;
}

std::optional<Footprint> Footprints::ofBinary(const Op& op) {
  const std::optional<Footprint> a = of(op.operands[0]);
  const std::optional<Footprint> b = of(op.operands[1]);
  if (!a || !b) return std::nullopt;
  const std::optional<int64_t> factor = constantOf(b);
  switch (op.code) {
    case Add: return sum(*a, *b);
    case Sub: return sum(*a, scaled(*b, -1));
    case Mul:
      if (factor) return scaled(*a, *factor);
      return constantOf(a) ? std::optional(scaled(*b, a->low)) : std::nullopt;
    case Shl:
      return factor && *factor >= 0 && *factor < 31 ? std::optional(scaled(*a, int64_t{1} << *factor)) : std::nullopt;
    case Min:
    case Max: {
      const int64_t stride = a->stride != 0 ? a->stride : b->stride;
      const Footprint x = withStride(*a, stride);
      const Footprint y = withStride(*b, stride);
      if (op.code == Min) return Footprint{stride, std::min(x.low, y.low), std::min(x.high, y.high)};
      return Footprint{stride, std::max(x.low, y.low), std::max(x.high, y.high)};
    }
    default: return std::nullopt;
  }
}

// Where it is used for an access, which is after the loop's test.
std::optional<Footprint> Footprints::ofInnerCounter(const Value* counter) {
  const std::optional<ir::CountedLoop> loop = ir::matchCountedLoop(*counter->op, ir::LoopInfo(*counter->op));
  if (!loop || loop->variable != counter || (loop->comparison != Lt && loop->comparison != Le)) return std::nullopt;
  const std::optional<int64_t> step = stepOf(loop->increment, counter);
  const std::optional<Footprint> start = of(loop->start);
  const std::optional<Footprint> bound = of(loop->bound);
  if (!step || *step <= 0 || !start || !bound || !isInt(bound->over(iterations_).end - 1 + *step)) return std::nullopt;

  const int64_t last = withStride(*bound, start->stride).high - (loop->comparison == Lt ? 1 : 0);
  const int64_t distance = std::max<int64_t>(last - start->low, 0);
  return Footprint{start->stride, start->low, start->low + distance - (start->width() == 1 ? distance % *step : 0)};
}

Footprint Footprints::withStride(const Footprint& footprint, int64_t stride) const {
  const Interval rest = Footprint{footprint.stride - stride, footprint.low, footprint.high}.over(iterations_);
  return {stride, rest.first, rest.end - 1};
}

std::optional<Footprint> Footprints::ifInt(const Footprint& footprint) const {
  if (!isInt(footprint.stride) || !isInt(footprint.low) || !isInt(footprint.high)) return std::nullopt;
  const Interval all = footprint.over(iterations_);
  return isInt(all.first) && isInt(all.end - 1) ? std::optional(footprint) : std::nullopt;
}

}  // namespace tornado::passes
