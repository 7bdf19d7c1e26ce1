#include "passes/parallelize/inner_reductions.h"

#include "ir/loops.h"
#include "passes/analysis/uniformity.h"
#include "passes/parallelize/match_updates.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

void findOuterLoops(const ir::Region& region, std::vector<Op*>& loops) {
  for (Op* op : region.ops) {
    if (op->code == Loop) {
      loops.push_back(op);
      continue;
    }
    for (const ir::Region& nested : op->regions) findOuterLoops(nested, loops);
  }
}

// Such a counter cannot overflow, so numbering its iterations adds no check.
bool countsUpByOne(const ir::CountedLoop& loop) {
  return loop.comparison == Lt && loop.variable->type == ir::kI32 && loop.start->isConstant() &&
         loop.start->bits >= 0 && loop.increment->code == Add &&
         ir::LoopInfo::step(*loop.increment, loop.variable)->is(1);
}

}  // namespace

Op* findReducingInnerLoop(const Op& parallel) {
  std::vector<Op*> loops;
  findOuterLoops(parallel.body(), loops);
  if (loops.size() != 1 || !containsOp(*loops[0], Reduce)) return nullptr;
  Op& loop = *loops[0];
  const std::optional<ir::CountedLoop> counted = ir::matchCountedLoop(loop, ir::LoopInfo(loop));
  // The host could only guess at a count that comes from the data.
  if (!counted || !countsUpByOne(*counted) || Uniformity(parallel.body()).comesFromData(counted->bound)) return nullptr;
  Uniformity uniformity(loop.body());
  const bool needsOrder = ir::contains(loop, [&](const Op& op) {
    if (op.code == Store) return uniformity.comesFromData(op.operands[0]);
    return op.is(&attr::Loop::isMarked) || (op.effect() == ir::Effect::Write && op.code != Reduce && op.code != Clear);
  });
  return needsOrder ? nullptr : &loop;
}

void allowReorderingInto(const ir::Memory& memory, const Op& loop) {
  const std::optional<Updates> updates = matchUpdates(loop, memory);
  if (!updates || !memory.reduction || !memory.element.isFloat()) return;
  for (const ir::Value* value : updates->running) {
    Op& op = *value->op;
    if (op.code == Add || op.code == Sub || op.code == Mul) op.get<attr::Arithmetic>().isFast = true;
  }
}

}  // namespace tornado::passes
