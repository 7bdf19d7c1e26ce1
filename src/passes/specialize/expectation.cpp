#include "passes/specialize/expectation.h"

#include "ir/evaluate.h"

namespace tornado::passes {

using ir::Op;
using ir::Opcode;

ir::Bits GridFacts::valueOf(const Op& op) const {
  if (op.code == Opcode::HasGrid) return given ? 1 : 0;
  return (op.code == Opcode::GroupSize ? groupSize : groupCount)[op.get<attr::Axis>().axis];
}

Forecast::Forecast(const ir::Module& module, const Expectation& expectation) : grid_(expectation.grid) {
  if (expectation.parameters.size() != module.entry.parameters.size()) return;
  for (size_t i = 0; i < expectation.parameters.size(); i++)
    known_[module.entry.parameters[i]] = expectation.parameters[i];
}

std::optional<ir::Bits> Forecast::of(const ir::Value* value) {
  if (value->isConstant()) return value->bits;
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  if (value->kind != ir::Value::Kind::Result) return std::nullopt;
  const Op& op = *value->op;
  if (info(op.code).signature == ir::Signature::ThreadIndex && grid_) return grid_->valueOf(op);
  if (!ir::canEvaluate(op.code)) return std::nullopt;
  std::array<ir::Bits, 3> inputs{};
  for (size_t i = 0; i < op.operands.size(); i++) {
    const std::optional<ir::Bits> input = of(op.operands[i]);
    if (!input) return known_[value] = std::nullopt;
    inputs[i] = *input;
  }
  return known_[value] = ir::evaluate(op.code, value->type, op.operands[0]->type, {inputs.data(), op.operands.size()});
}

bool Forecast::isLikely(const Op& op, const ir::Region& region) {
  if (!op.is(&attr::If::choosesVersion)) return true;
  return (of(op.operands[0]).value_or(1) != 0) == (&region == &op.body());
}

std::vector<bool> likelyKernels(const ir::Module& module, const Expectation& expectation) {
  Forecast forecast(module, expectation);
  std::vector<bool> likely(module.kernels.size());
  const auto visit = [&](const auto& self, const ir::Region& region) -> void {
    for (const Op* op : region.ops) {
      if (op->code == Opcode::Launch) likely[op->get<attr::Launch>().kernel] = true;
      for (const ir::Region& nested : op->regions) {
        if (forecast.isLikely(*op, nested)) self(self, nested);
      }
    }
  };
  visit(visit, module.entry.body);
  return likely;
}

}  // namespace tornado::passes
