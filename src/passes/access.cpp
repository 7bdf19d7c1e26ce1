#include "passes/access.h"

#include <algorithm>

#include "passes/rewrite.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;

// Calls `visit` on the ops that run whenever the region does, unless it faults.
template <typename Visit>
void forEachCertainOp(const ir::Region& region, const Visit& visit) {
  for (Op* op : region.ops) {
    if (!escapesFrom(*op).empty()) return;
    visit(*op);
    if (op->code == Opcode::If && op->attribute == kChoosesVersion) forEachCertainOp(op->regions[1], visit);
  }
}

}  // namespace

std::vector<Access> analyzeAccess(const ir::Module& module) {
  std::vector<Access> accesses(module.memories.size());
  const auto note = [&](const Op& op) {
    if (op.memory == nullptr) return;
    accesses[op.memory->id].read |= !op.results.empty();
    accesses[op.memory->id].written |= op.effect() == ir::Effect::Write;
  };
  ir::walk(module.entry.body, note);
  for (const ir::Function& kernel : module.kernels) ir::walk(kernel.body, note);

  forEachCertainOp(module.entry.body, [&](const Op& launch) {
    if (launch.code != Opcode::Launch || launch.operands[0]->op != nullptr) return;
    const ir::Function& kernel = module.kernels[launch.attribute];
    const Op& loop = *kernel.body.ops[0];
    if (kernel.dimensions != 1 || loop.code != Opcode::Parallel) return;
    forEachCertainOp(loop.body(), [&](const Op& op) {
      if (op.code != Opcode::Store || op.operands[0] != loop.body().arguments[0] || accesses[op.memory->id].read)
        return;
      accesses[op.memory->id].overwrittenUpTo = launch.operands[0];
    });
  });
  return accesses;
}

}  // namespace tornado::passes
