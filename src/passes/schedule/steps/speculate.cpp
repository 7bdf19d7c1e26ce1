#include "passes/schedule/steps/speculate.h"

#include <algorithm>

#include "passes/analysis/in_bounds.h"
#include "passes/specialize/hoist_checks.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

class Speculator {
 public:
  explicit Speculator(LoopNest& nest) : nest_(nest), bounds_(nest.version), written_(writtenIn(nest.body())) {}

  void visit(ir::Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) visit(nested);
      if (op->code == If) lift(*op, region);
      region.ops.push_back(op);
    }
  }

  bool changed = false;

 private:
  // The load's index is computed again outside, which leaves what the `if` knows of the original as it is.
  void lift(Op& branch, ir::Region& outside) {
    const ValueSet inside = definedIn({{&branch}});
    ValueMap copies;
    for (ir::Region& arm : branch.regions) {
      std::erase_if(arm.ops, [&](Op* op) {
        if (op->code != Load || op->results.size() != 1 || written_.contains(op->memory) ||
            !mayReadAnywhere(*op->memory, nest_.target.isSanitized)) {
          return false;
        }
        ir::Builder b(nest_.module, outside, op->location);
        Value* index = recompute(b, op->operands[0], inside, copies);
        if (index == nullptr || !assumeInBounds(nest_.version, bounds_, *op)) return false;
        op->operands[0] = index;
        copies[op->result()] = op->result();
        outside.ops.push_back(op);
        return changed = true;
      });
    }
  }

  LoopNest& nest_;
  BoundsAnalysis bounds_;
  MemorySet written_;
};

}  // namespace

void speculate(LoopNest& nest, const Arguments& arguments) {
  Speculator speculator(nest);
  speculator.visit(arguments.loop(0).body());
  require(speculator.changed, "no guarded load is known to stay in bounds");
  nest.simplify();
  hoistChecks(nest.version);  // marks the new arithmetic that cannot overflow
}

}  // namespace tornado::passes::steps
