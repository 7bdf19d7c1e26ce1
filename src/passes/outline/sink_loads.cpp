#include "passes/outline/sink_loads.h"

#include <algorithm>

#include "passes/outline/outline.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/uses.h"
#include "passes/simplify/cleanup.h"
#include "passes/simplify/dead_code.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;

constexpr size_t kExtents = 3;

bool writes(const ir::Module& module, const Op& outer, const ir::Memory* memory) {
  return ir::contains(outer, [&](const Op& op) {
    if (op.code == Opcode::Launch)
      return writtenIn(module.kernels[op.get<attr::Launch>().kernel].body).contains(memory);
    return op.memory == memory && op.effect() == ir::Effect::Write;
  });
}

void computeInKernel(ir::Module& module, Op& launch, const ValueSet& derived) {
  ir::Function& kernel = module.kernels[launch.get<attr::Launch>().kernel];
  ir::Region start;
  ValueMap replaced;
  ValueMap inKernel;
  const auto bring = [&](const auto& self, Value* value) -> Value* {
    if (value->isConstant() || inKernel.contains(value)) return lookUp(inKernel, value);
    if (!derived.contains(value)) {
      launch.operands.push_back(value);
      return inKernel[value] = kernel.parameters.emplace_back(
                 module.newValue(value->type, Value::Kind::Parameter, nullptr, value->name));
    }
    Op* twin = copyHead(module, *value->op);
    for (Value*& operand : twin->operands) operand = self(self, operand);
    start.ops.push_back(twin);
    return inKernel[value] = module.addResult(*twin, value->type, value->name);
  };
  for (size_t i = 0, count = kernel.parameters.size(); i < count; i++) {
    if (!derived.contains(launch.operands[kExtents + i])) continue;
    Value* computed = bring(bring, launch.operands[kExtents + i]);
    replaced[kernel.parameters[i]] = computed;
  }
  std::vector<Op*>& ops = (kernel.dimensions > 0 ? kernel.body.ops[0]->body() : kernel.body).ops;
  substitute(ops, replaced);
  ops.insert(ops.begin(), start.ops.begin(), start.ops.end());
  removeUnusedParameters(kernel, launch);
  listBuffers(kernel);
}

// `later` is what follows the load in its region. It is searched only as far as the load matters.
void sink(ir::Module& module, const Op& load, std::span<Op* const> later, UseCounts& uses) {
  ValueSet derived(load.results.begin(), load.results.end());
  const auto isDerived = [&](const Value* value) { return derived.contains(value); };
  std::vector<Op*> launches;
  bool hasChanged = false;
  bool canSink = load.results.size() == 1;
  int usesLeft = uses[load.result()];
  for (Op* outer : later) {
    if (!canSink || usesLeft == 0) break;
    hasChanged |= writes(module, *outer, load.memory);
    walkFrom(*outer, [&](Op& op) {
      const auto used = static_cast<int>(std::ranges::count_if(op.operands, isDerived));
      if (used == 0) return;
      usesLeft -= used;
      if (op.isPure()) {
        usesLeft += uses[op.result()];
        derived.insert(op.result());
        return;
      }
      canSink &= op.code == Opcode::Launch && !hasChanged &&
                 std::ranges::none_of(std::span(op.operands).first(kExtents), isDerived);
      launches.push_back(&op);
    });
  }
  if (!canSink || launches.empty()) return;
  for (Op* launch : launches) {
    for (const Value* operand : launch->operands) uses[operand]--;
    computeInKernel(module, *launch, derived);
    for (const Value* operand : launch->operands) uses[operand]++;
  }
  remark("loads in kernels");
}

void visit(ir::Module& module, ir::Region& region, UseCounts& uses) {
  for (size_t i = 0; i < region.ops.size(); i++) {
    for (ir::Region& nested : region.ops[i]->regions) visit(module, nested, uses);
    if (region.ops[i]->code == Opcode::Load) sink(module, *region.ops[i], std::span(region.ops).subspan(i + 1), uses);
  }
}

}  // namespace

void sinkLoads(ir::Module& module) {
  UseCounts uses = countUses(module.entry.body.ops);
  visit(module, module.entry.body, uses);
  removeDeadCode(module, module.entry);
}

}  // namespace tornado::passes
