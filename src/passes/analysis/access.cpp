#include "passes/analysis/access.h"

#include <algorithm>

#include "passes/rewriting/rewrite.h"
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
    if (op->is(&attr::If::choosesVersion)) forEachCertainOp(op->regions[1], visit);
  }
}

}  // namespace

std::vector<Access> analyzeAccess(const ir::Module& module) {
  std::vector<Access> accesses(module.memories.size());
  const auto note = [&](const Op& op) {
    if (op.memory == nullptr) return;
    accesses[op.memory->id].read |= !op.results.empty() || op.code == Opcode::Reduce;
    accesses[op.memory->id].written |= op.effect() == ir::Effect::Write;
  };
  ir::walk(module.entry.body, note);
  for (const ir::Function& kernel : module.kernels) ir::walk(kernel.body, note);

  const auto expressions = std::make_shared<ir::Module>();
  MemorySet readBefore;
  const auto noteRead = [&](const Op& op) {
    if (op.memory != nullptr && (!op.results.empty() || op.code == Opcode::Reduce)) readBefore.insert(op.memory);
  };
  forEachCertainOp(module.entry.body, [&](Op& outer) {
    if (outer.is(&attr::If::choosesVersion)) return;
    if (outer.code == Opcode::Launch) {
      for (const auto& [memory, extent] : filledBy(module, outer, *expressions)) {
        if (readBefore.contains(memory)) continue;
        accesses[memory->id].overwrittenUpTo = extent;
        accesses[memory->id].expressions = expressions;
      }
    }
    walkFrom(outer, [&](const Op& op) {
      noteRead(op);
      if (op.code == Opcode::Launch) ir::walk(module.kernels[op.get<attr::Launch>().kernel].body, noteRead);
    });
  });
  return accesses;
}

}  // namespace tornado::passes
