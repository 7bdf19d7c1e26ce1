#include "passes/analysis/bounds_walk.h"

#include <utility>
#include <vector>

#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

// What follows an `if` knows that it did not take a region that never leads there.
void learnFromExits(BoundsAnalysis& bounds, const Op& branch) {
  for (const ir::Region& arm : branch.regions) {
    bool goesOn = false;
    ir::walk(arm, [&](const Op& op) { goesOn |= op.target == &branch; });
    if (!goesOn) bounds.learn(branch.operands[0], &arm != &branch.body());
  }
}

void walk(BoundsAnalysis& bounds, ir::Region& region, const Op* owner, const std::function<bool(Op&)>& visit) {
  const size_t facts = bounds.factCount();
  const ir::Opcode kind = owner != nullptr ? owner->code : Block;
  if (kind == If) bounds.learn(owner->operands[0], &region == &owner->body());
  if (kind == Parallel) bounds.enterParallel(*owner);
  const Op* exitTest = kind == Loop ? ir::LoopInfo(*owner).exitTest() : nullptr;
  std::vector<Op*> kept;
  for (Op* op : region.ops) {
    if (!visit(*op)) continue;
    kept.push_back(op);
    for (ir::Region& nested : op->regions) walk(bounds, nested, op, visit);
    if (op->code == If) learnFromExits(bounds, *op);
    if (op->code == Check) bounds.learn(op->operands[0], true);
    if (op == exitTest) bounds.enterLoop(*owner);
  }
  region.ops = std::move(kept);
  bounds.forgetSince(facts);
}

}  // namespace

void walkWithBounds(BoundsAnalysis& bounds, ir::Region& region, const std::function<bool(Op&)>& visit) {
  walk(bounds, region, nullptr, visit);
}

}  // namespace tornado::passes
