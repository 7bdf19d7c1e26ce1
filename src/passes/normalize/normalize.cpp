#include "passes/normalize/normalize.h"

#include <algorithm>

#include "passes/analysis/nest_dependence.h"
#include "passes/normalize/bounds.h"
#include "passes/normalize/carry_elements.h"
#include "passes/normalize/components.h"
#include "passes/normalize/count_loops.h"
#include "passes/normalize/delinearize.h"
#include "passes/normalize/extend_searches.h"
#include "passes/normalize/forward_elements.h"
#include "passes/normalize/nesting.h"
#include "passes/normalize/predicate.h"

namespace tornado::passes {
namespace {

using ir::Op;

// Most of the passes take time that grows faster than the code, and gain little on so much of it.
constexpr int kMostWeight = 4000;
constexpr size_t kMostLoops = 40;

void findParallelLoops(LoopNest& nest) {
  for (Op* loop : nest.loops()) {
    bool& isIndependent = loop->get<attr::For>().isIndependent;
    isIndependent = isIndependent || keepApart(nest.version, {{loop}}, {{loop}});
  }
}

// `if (c) continue; work` becomes `if (!c) work`.
void putWorkFirst(LoopNest& nest, ir::Region& region) {
  for (Op* op : std::exchange(region.ops, {})) {
    for (ir::Region& nested : op->regions) putWorkFirst(nest, nested);
    const auto onlyLeaves = [&](const ir::Region& arm) { return arm.ops.front()->target == op; };
    if (op->code == ir::Opcode::If && onlyLeaves(op->regions[0]) && !onlyLeaves(op->regions[1])) {
      std::swap(op->regions[0], op->regions[1]);
      op->operands[0] = ir::Builder(nest.module, region, op->location).negate(op->operands[0]);
    }
    region.ops.push_back(op);
  }
}

// Rules find parallelism in the band, so a parallel loop outside it must stay on the grid.
void unbind(LoopNest& nest) {
  sinkGuards(nest);
  const std::vector<Op*> band = nest.band();
  nest.isPinned = std::ranges::any_of(nest.loops(), [&](const Op* loop) {
    return bindingOf(*loop) == ir::Binding::Grid && std::ranges::count(band, loop) == 0;
  });
  if (nest.isPinned) return;
  for (Op* loop : band) loop->attributes = attr::For{.isIndependent = true};
}

void rewrite(LoopNest& nest) {
  const bool hasFreeOrder = nest.hasFreeOrder();
  const auto run = [&](bool (*pass)(LoopNest&), std::string_view name) {
    if (!pass(nest)) return false;
    nest.simplify();
    if (!name.empty()) nest.note(name);
    return true;
  };
  putWorkFirst(nest, nest.body());
  if (hasFreeOrder) {
    run(delinearize, "loops from a flat index");
  }
  findParallelLoops(nest);
  const bool unrolled = hasFreeOrder && run(unrollComponents, "");
  if (run(forwardElements, "") || unrolled) findParallelLoops(nest);
  run(extendSearches, "");
  if (hasFreeOrder) {
    // One guard may hide another.
    for (int round = 0; round < 4 && run(normalizeBounds, ""); round++) findParallelLoops(nest);
    run(sinkAccumulations, "loop interchange");
    run(fuseSiblings, "loop fusion");
  }
  if (run(carryElements, "accumulators in registers")) {
    run(forwardElements, "");
    findParallelLoops(nest);
  }
  run(predicateGuards, "guards as predicates");
}

}  // namespace

void normalize(LoopNest& nest) {
  countLoops(nest);
  nest.simplify();
  if (nest.hasFreeOrder()) unbind(nest);
  if (weightOf(nest.body().ops) <= kMostWeight && nest.loops().size() <= kMostLoops) rewrite(nest);
  nest.nameLoops();
}

}  // namespace tornado::passes
