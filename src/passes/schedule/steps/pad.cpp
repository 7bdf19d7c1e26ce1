#include "passes/schedule/steps/pad.h"

#include <algorithm>

#include "passes/analysis/extremes.h"
#include "passes/analysis/in_bounds.h"
#include "passes/schedule/steps/surplus_iterations.h"
#include "passes/specialize/hoist_checks.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

std::vector<Op*> loopsToSpan(const LoopNest& nest, const Op& loop, const Arguments& arguments) {
  constexpr size_t kMostLoops = 32;
  std::vector<Op*> around = nest.around(loop);
  std::erase_if(around, [](const Op* op) { return op->code != For || !isParallel(*op); });
  require(around.size() <= kMostLoops, "the nest is too deep");
  if (arguments.size() > 1) {
    const std::vector<Op*> named = arguments.loops(1);
    for (const Op* outer : named)
      require(std::ranges::count(around, outer) == 1, "a loop is not parallel, or not around it");
    return named;
  }
  std::erase_if(around, [](const Op* outer) {
    return bindingOf(*outer) == ir::Binding::Groups || bindingOf(*outer) == ir::Binding::Grid;
  });
  return around;
}

// Of all that the added iterations do for real.
void requireHarmless(LoopNest& nest, const Op& loop) {
  const MemorySet written = writtenIn(nest.body());
  const MemorySet muted = writtenIn(loop.body());
  const MemorySet scratch = scratchOf(nest, loop);
  require(scratch.empty() || isParallel(loop), "its iterations pass values on in a private array");
  BoundsAnalysis bounds(nest.version);
  ir::walk(loop.body(), [&](Op& op) {
    require(op.code != Loop && op.code != Unreachable, "an added iteration might never end");
    require(op.effect() != ir::Effect::Sync, "threads wait for each other in it");
    op.forgetGuardedFacts();
    if (op.memory == nullptr || (muted.contains(op.memory) && !scratch.contains(op.memory))) return;
    const bool mayTouch = scratch.contains(op.memory) ||
                          (!written.contains(op.memory) && mayReadAnywhere(*op.memory, nest.target.isSanitized));
    require(mayTouch, "an added iteration would read what another may be writing");
    require(op.code == Clear || assumeInBounds(nest.version, bounds, op), "an added iteration might leave an array");
  });
}

}  // namespace

void pad(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  nest.requireFreeOrder();
  require(bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  Value* begin = ir::beginOf(loop);
  Value* end = ir::endOf(loop);
  ir::Region before;
  ir::Builder outside(nest.module, before, loop.location);
  Extremes extremes(nest.version, outside, loop, loopsToSpan(nest, loop, arguments));
  if (!extremes.varies(begin) && !extremes.varies(end)) return;
  loop.operands[0] = extremes.least(begin);
  loop.operands[1] = extremes.greatest(end);
  require(loop.operands[0] != nullptr && loop.operands[1] != nullptr, "its bounds do not follow from the counters");
  before.ops.push_back(&loop);
  nest.replace(loop, before.ops);
  requireHarmless(nest, loop);

  std::vector<Op*> work = std::exchange(loop.body().ops, {});
  ir::Builder b(nest.module, loop.body(), loop.location);
  Value* exists = extremes.varies(begin) ? b.apply(Ge, {ir::counterOf(loop), begin}) : b.boolean(true);
  if (extremes.varies(end)) exists = b.apply(And, {exists, b.apply(Lt, {ir::counterOf(loop), end})});
  loop.body().ops.insert(loop.body().ops.end(), work.begin(), work.end() - 1);
  std::vector<Value*>& next = work.back()->operands;
  for (size_t i = 0; i < next.size(); i++) next[i] = b.select(exists, next[i], ir::carriedBy(loop)[i]);
  loop.body().ops.push_back(work.back());
  muteSurplusIterations(nest, loop.body(), exists, loop);
  hoistChecks(nest.version);  // marks the arithmetic that still cannot overflow
}

}  // namespace tornado::passes::steps
