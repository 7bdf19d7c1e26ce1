#include "passes/parallelize/hoist.h"

#include <algorithm>
#include <utility>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;

// What comes before the first exit runs at least once, so even a load or a check may move, if it keeps its order.
void hoistHeader(Op& loop, ValueSet& inside, std::vector<Op*>& before) {
  const MemorySet written = writtenIn(loop.body());
  const bool othersMayWrite = containsOp(loop, Opcode::Barrier);
  const auto mayVary = [&](const Op& op) {
    if (op.code == Opcode::Load) return othersMayWrite || written.contains(op.memory);
    return op.effect() == ir::Effect::Write || op.effect() == ir::Effect::Sync || op.is(&attr::Loop::isMarked);
  };
  std::vector<Op*>& ops = loop.body().ops;
  for (size_t i = 0; !ops[i]->isTerminator();) {
    Op* op = ops[i];
    const bool isInvariant =
        !ir::contains(*op, mayVary) && escapesFrom(*op).empty() &&
        std::ranges::none_of(freeValues({{op}}), [&](const Value* value) { return inside.contains(value); });
    if (isInvariant) {
      for (const Value* result : op->results) inside.erase(result);
      before.push_back(op);
      ops.erase(ops.begin() + i);
    } else if (op->isPure()) {
      i++;
    } else {
      return;
    }
  }
}

void hoistSteps(Op& loop, const ValueSet& inside, ir::Builder& before) {
  ValueMap hoisted;
  for (const Op* jump : jumpsTo(loop, Opcode::Continue)) {
    for (size_t i = 0; i < jump->operands.size(); i++) {
      const Value* next = jump->operands[i];
      if (!next->type.isInteger() || (next->producer(Opcode::Add) == nullptr && next->producer(Opcode::Sub) == nullptr))
        continue;
      if (next->op->operands[0] != loop.body().arguments[i]) continue;
      if (Value* step = recompute(before, next->op->operands[1], inside, hoisted)) next->op->operands[1] = step;
    }
  }
}

void hoist(ir::Module& module, ir::Region& region) {
  for (Op* op : std::exchange(region.ops, {})) {
    for (ir::Region& nested : op->regions) hoist(module, nested);
    if (op->code == Opcode::Loop) {
      ValueSet inside = definedIn({{op}});
      hoistHeader(*op, inside, region.ops);
      ir::Builder before(module, region, op->location);
      hoistSteps(*op, inside, before);
    }
    region.ops.push_back(op);
  }
}

}  // namespace

void hoistLoopBounds(ir::Module& module) { hoist(module, module.entry.body); }

}  // namespace tornado::passes
