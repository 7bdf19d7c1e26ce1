#include "passes/analysis/typical_iteration.h"

#include <algorithm>
#include <array>

#include "ir/evaluate.h"
#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kUnknownArgument = 1024;
// A count that comes from the data, as of a row of a sparse matrix.
constexpr int kUnknownCount = 16;

std::vector<Value*> countersOf(const ir::Region& region) {
  std::vector<Value*> counters;
  ir::walk(region, [&](const Op& op) {
    if (op.code == For) counters.push_back(ir::counterOf(op));
  });
  return counters;
}

bool isCounter(const Value* value) {
  return value->kind == Value::Kind::Argument && value->op->code == For && value == ir::counterOf(*value->op);
}

}  // namespace

TypicalIteration::TypicalIteration(Version& version)
    : version_(version), counters_(countersOf(version.kernel.body)), variance_(version.kernel.body.ops, counters_) {}

Variance::Mask TypicalIteration::bitOf(const Op& loop) const {
  return 1U << (std::ranges::find(counters_, ir::counterOf(loop)) - counters_.begin());
}

Variance::Mask TypicalIteration::countersIn(const Value* value) {
  if (isCounter(value)) return bitOf(*value->op);
  if (value->kind != Value::Kind::Result || !value->op->isPure()) return variance_.of(value);
  if (const auto found = countersIn_.find(value); found != countersIn_.end()) return found->second;
  Variance::Mask mask = 0;
  for (const Value* operand : value->op->operands) mask |= countersIn(operand);
  return countersIn_[value] = mask;
}

int64_t TypicalIteration::count(const Op& loop) {
  const Sample begin = sample(ir::beginOf(loop), {});
  const Sample end = sample(ir::endOf(loop), {});
  return begin.isKnown && end.isKnown ? std::max<int64_t>(end.bits - begin.bits, 1) : kUnknownCount;
}

// Of three steps two must agree, as one may cross the edge of a block or of a clamp.
std::optional<int64_t> TypicalIteration::stride(Value* value, const Op& loop) {
  if (!variesWith(value, loop)) return 0;
  std::array<int64_t, 3> steps{};
  for (int i = 0; i < 3; i++) steps[i] = sample(value, {&loop, i}).bits - sample(value, {&loop, i - 1}).bits;
  if (steps[0] == steps[1] || steps[0] == steps[2]) return steps[0];
  return steps[1] == steps[2] ? std::optional(steps[1]) : std::nullopt;
}

TypicalIteration::Sample TypicalIteration::sample(Value* value, Shift shift) {
  if (value->isConstant()) return {value->bits};
  if (shift.second == 0 || !variesWith(value, *shift.first)) shift = {};
  auto& samples = samples_[shift];
  if (const auto found = samples.find(value); found != samples.end()) return found->second;
  const Sample result = evaluate(value, shift);
  return samples[value] = result;
}

TypicalIteration::Sample TypicalIteration::evaluate(Value* value, Shift shift) {
  if (value->kind == Value::Kind::Parameter) {
    const Value* onHost = version_.onHost(value);
    return {(onHost != nullptr ? version_.expected(onHost) : std::nullopt).value_or(kUnknownArgument)};
  }
  const Op& op = *value->op;
  if (isCounter(value)) {
    const Sample begin = sample(ir::beginOf(op), shift);
    return {static_cast<int32_t>(begin.bits + (count(op) / 2) + (&op == shift.first ? shift.second : 0)),
            begin.isKnown};
  }
  if (op.code == If) {
    const Sample condition = sample(op.operands[0], shift);
    const Op& end = *op.regions[condition.bits != 0 ? 0 : 1].terminator();
    if (condition.isKnown && end.target == &op)
      return sample(end.operands[std::ranges::find(op.results, value) - op.results.begin()], shift);
  }
  // What is scaled as a float steps unevenly.
  if (!ir::canEvaluate(op.code) || op.operands[0]->type.isFloat()) return arbitrary(value, shift);
  std::vector<ir::Bits> operands;
  bool isKnown = true;
  for (Value* operand : op.operands) {
    const Sample part = sample(operand, shift);
    operands.push_back(part.bits);
    isKnown &= part.isKnown;
  }
  return {ir::evaluate(op.code, value->type, op.operands[0]->type, operands), isKnown};
}

// Its steps all differ, and are long.
TypicalIteration::Sample TypicalIteration::arbitrary(const Value* value, Shift shift) {
  constexpr int kStep = 101;
  const int place = shift.second + 2;
  return {value->type.isBool() ? place % 2 : kStep * place * place, false};
}

}  // namespace tornado::passes
