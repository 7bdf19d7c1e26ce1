#include "passes/analysis/sample.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Bits;
using ir::Op;
using ir::Value;

constexpr Bits kUnknownArgument = 1024;
// More than one, so that `x / 2` moves.
constexpr int kSteps = 4;

Bits scramble(Bits seed, Bits more) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  return static_cast<Bits>(((static_cast<uint64_t>(seed) * 31) + static_cast<uint64_t>(more) + 1) * kOdd >> 48);
}

}  // namespace

Bits Sample::evaluate(Value* value, Values& values) {
  if (value->isConstant()) return value->bits;
  if (const auto found = values.find(value); found != values.end()) return found->second;
  const Bits bits = compute(value, values);
  return values[value] = bits;
}

Bits Sample::compute(Value* value, Values& values) {
  if (value->kind == Value::Kind::Parameter)
    return version_.expected(version_.onHost(value)).value_or(kUnknownArgument);
  Op& op = *value->op;
  if (value->kind == Value::Kind::Argument) {
    if (op.code == ir::Opcode::For && value == ir::counterOf(op)) return (of(ir::beginOf(op)) + of(ir::endOf(op))) / 2;
    const std::span<Value* const> carried = ir::carriedBy(op);
    const size_t place = std::ranges::find(carried, value) - carried.begin();
    return place < carried.size() ? evaluate(ir::initialValuesOf(op)[place], values) : 0;
  }
  if (ir::canEvaluate(op.code)) {
    std::vector<Bits> inputs;
    inputs.reserve(op.operands.size());
    for (Value* operand : op.operands) inputs.push_back(evaluate(operand, values));
    return ir::evaluate(op.code, value->type, op.operands[0]->type, inputs);
  }
  Bits bits = 0;
  for (Value* input : freeValues({{&op}})) bits = scramble(bits, evaluate(input, values));
  return value->type.isBool() ? bits & 1 : bits;
}

int64_t Sample::of(const Polynomial& polynomial, const Subscripts& subscripts) {
  uint32_t sum = 0;
  for (const auto& [variables, coefficient] : polynomial.terms()) {
    uint32_t term = coefficient;
    for (const Polynomial::Variable variable : variables)
      term *= static_cast<uint32_t>(of(subscripts.valueOf(variable)));
    sum += term;
  }
  return static_cast<int32_t>(sum);
}

int64_t Sample::strideOf(Value* index, const Op& loop) {
  Values& values = stepped_[&loop];
  values[ir::counterOf(loop)] = static_cast<int32_t>(of(ir::counterOf(loop)) + kSteps);
  const int64_t distance = evaluate(index, values) - of(index);
  return (distance + (distance < 0 ? 1 - kSteps : kSteps - 1)) / kSteps;
}

}  // namespace tornado::passes
