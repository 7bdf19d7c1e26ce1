#include "passes/analysis/variance.h"

#include <ranges>
#include <utility>

#include "ir/loops.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

Variance::Variance(std::span<Op* const> ops, const std::vector<Value*>& roots) { spread(ops, roots); }

Variance::Variance(std::span<Op* const> ops, const std::vector<Value*>& roots, const MemorySet& own)
    : ofWrites_((1U << roots.size()) - 1) {
  for (const ir::Memory* memory : own) arrays_[memory] = ofWrites_;
  spread(ops, roots);
}

void Variance::spread(std::span<Op* const> ops, const std::vector<Value*>& roots) {
  for (size_t i = 0; i < roots.size(); i++) values_[roots[i]] |= 1U << i;
  for (changed_ = true; std::exchange(changed_, false);) {
    for (Op* op : ops) visit(*op);
  }
}

Variance::Mask Variance::of(const Value* value) const {
  const auto found = values_.find(value);
  return found != values_.end() ? found->second : 0;
}

Variance::Mask Variance::of(Op& op) const {
  Mask mask = 0;
  walkFrom(op, [&](const Op& nested) {
    for (const Value* operand : nested.operands) mask |= of(operand);
  });
  return mask;
}

Variance::Mask Variance::ofControl(const Op& op) const {
  const auto found = control_.find(&op);
  return found != control_.end() ? found->second : 0;
}

void Variance::add(Mask& mask, Mask more) {
  changed_ |= (more & ~mask) != 0;
  mask |= more;
}

void Variance::visit(Op& op) {
  const auto pass = [&](std::span<Value* const> sources, std::span<Value* const> destinations) {
    for (size_t i = 0; i < sources.size(); i++) add(values_[destinations[i]], of(sources[i]));
  };
  if (op.isTerminator()) {
    if (op.code == Break) pass(op.operands, op.target->results);
    if (op.code == Continue) pass(op.operands, ir::carriedBy(*op.target));
    // Whether the jump is made decides the way through all that it leaves.
    Mask deciding = 0;
    for (const Op* outer : enclosing_ | std::views::reverse) {
      if (op.code == Unreachable) break;
      add(control_[outer], deciding);
      deciding = control_[outer];
      if (outer == op.target) break;
    }
    return;
  }
  if (op.regions.empty()) {
    Mask mask = of(op);
    if (op.memory != nullptr && op.memory->space == ir::Space::Private) {
      for (const Op* outer : enclosing_) mask |= ofControl(*outer);
      if (op.effect() == ir::Effect::Write) add(arrays_[op.memory], mask);
      mask |= arrays_[op.memory];
    }
    if (op.effect() == ir::Effect::Write) mask |= ofWrites_;
    for (const Value* result : op.results) add(values_[result], mask);
    return;
  }
  if (op.code == Loop || op.code == For) pass(ir::initialValuesOf(op), ir::carriedBy(op));
  if (op.code == For) {
    add(values_[ir::counterOf(op)], of(ir::beginOf(op)));
    add(control_[&op], of(ir::beginOf(op)) | of(ir::endOf(op)));
    pass(ir::carriedBy(op), op.results);
  }
  if (op.code == If) add(control_[&op], of(op.operands[0]));
  enclosing_.push_back(&op);
  for (const ir::Region& region : op.regions) {
    for (Op* nested : region.ops) visit(*nested);
  }
  enclosing_.pop_back();
  if (ofControl(op) == 0) return;
  for (const Value* result : op.results) add(values_[result], of(op));
}

}  // namespace tornado::passes
