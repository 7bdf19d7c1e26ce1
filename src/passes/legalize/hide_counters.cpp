#include "passes/legalize/hide_counters.h"

#include <algorithm>
#include <utility>

#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

class Hider {
 public:
  Hider(ir::Module& module, const ir::Function& kernel) : module_(module) {
    ir::walk(kernel.body, [&](const Op& op) {
      // A length is not negative.
      if (op.code == Check && op.operands[0]->producer(ULt) != nullptr) harmless_.insert(op.operands[0]);
      if (op.code == Loop) noteCounters(op);
    });
  }

  void visit(ir::Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) visit(nested);
      const bool compares = op->code >= Lt && op->code <= ULt && !harmless_.contains(op->result()) &&
                            std::ranges::none_of(op->operands, &Value::isConstant);
      for (Value*& operand : op->operands) {
        if (!compares || !counters_.contains(operand)) continue;
        Op* hidden = ir::Builder(module_, region, op->location).append(Convert, {operand});
        hidden->get<attr::Arithmetic>().isOpaque = true;
        operand = module_.addResult(*hidden, operand->type);
      }
      region.ops.push_back(op);
    }
  }

 private:
  // Only a loop that counts up by one to a bound that is no constant is split.
  void noteCounters(const Op& loop) {
    const ir::LoopInfo info(loop);
    if (const Op* test = info.exitTest()) harmless_.insert(test->operands[0]);
    if (const auto counted = ir::matchCountedLoop(loop, info); counted && counted->bound->isConstant()) return;
    for (size_t i = 0; i < loop.operands.size(); i++) {
      const Value* counter = loop.body().arguments[i];
      const Op* increment = info.increment(i);
      if (increment != nullptr && ir::LoopInfo::step(*increment, counter)->is(increment->code == Add ? 1 : -1))
        counters_.insert(counter);
    }
  }

  ir::Module& module_;
  ValueSet counters_;
  ValueSet harmless_;
};

}  // namespace

void hideComparedCounters(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) Hider(module, kernel).visit(kernel.body);
}

}  // namespace tornado::passes
