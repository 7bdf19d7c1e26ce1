#include "passes/analysis/known_values.h"

#include <algorithm>
#include <array>

#include "ir/evaluate.h"

namespace tornado::passes {
namespace {

using ir::Value;

// Without a memory, a value that is used twice is visited twice, which could take exponential time.
constexpr int kMostVisits = 4000;

size_t placeOf(const Value* parameter, const ir::Function& function) {
  return std::ranges::find(function.parameters, parameter) - function.parameters.begin();
}

bool isComputed(const Value* value) { return value->kind == Value::Kind::Result && ir::canEvaluate(value->op->code); }

std::optional<ir::Bits> compute(const Value* value, const auto& operandOf) {
  const std::vector<Value*>& operands = value->op->operands;
  std::array<ir::Bits, 3> bits{};
  for (size_t i = 0; i < operands.size(); i++) {
    const std::optional<ir::Bits> operand = operandOf(operands[i]);
    if (!operand) return std::nullopt;
    bits[i] = *operand;
  }
  return ir::evaluate(value->op->code, value->type, operands[0]->type, {bits.data(), operands.size()});
}

std::optional<ir::Bits> smallValue(const Value& value, const auto& known) {
  int visits = 0;
  const auto visit = [&](const auto& self, const Value* part) -> std::optional<ir::Bits> {
    if (part->isConstant()) return part->bits;
    if (const std::optional<ir::Bits> given = known(part)) return given;
    if (!isComputed(part) || ++visits > kMostVisits) return std::nullopt;
    return compute(part, [&](const Value* operand) { return self(self, operand); });
  };
  return visit(visit, &value);
}

}  // namespace

bool KnownValues::followsFromArguments(const Value* value) {
  if (value->op == nullptr) return true;
  if (const auto found = follows_.find(value); found != follows_.end()) return found->second;
  const auto follows = [&](const Value* operand) { return followsFromArguments(operand); };
  return follows_[value] = isComputed(value) && std::ranges::all_of(value->op->operands, follows);
}

std::optional<ir::Bits> KnownValues::of(const Value* value) {
  if (value->isConstant()) return value->bits;
  if (value->kind == Value::Kind::Parameter) return arguments_[*consulted_.insert(placeOf(value, function_)).first];
  if (!followsFromArguments(value)) return std::nullopt;
  if (const auto found = values_.find(value); found != values_.end()) return found->second;
  return values_[value] = *compute(value, [&](const Value* operand) { return of(operand); });
}

std::optional<ir::Bits> smallValueOn(const Value& value, const ir::Function& function,
                                     std::span<const ir::Bits> arguments) {
  return smallValue(value, [&](const Value* part) -> std::optional<ir::Bits> {
    if (part->kind != Value::Kind::Parameter) return std::nullopt;
    return arguments[placeOf(part, function)];
  });
}

std::optional<ir::Bits> smallValueGiven(const Value& value, const Knowledge& known) { return smallValue(value, known); }

}  // namespace tornado::passes
