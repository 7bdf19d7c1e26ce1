#include "passes/schedule/steps/skip.h"

#include <algorithm>

#include "passes/analysis/extremes.h"
#include "passes/schedule/steps/surplus_iterations.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// A condition under which nothing in the region is written, other than scratch.
Value* idleIf(const ir::Region& region, const MemorySet& scratch, Extremes& extremes, ir::Builder& b) {
  Value* all = b.boolean(true);
  for (const Op* op : region.ops) {
    if (op->effect() == ir::Effect::Write && !scratch.contains(op->memory)) return b.boolean(false);
    for (const ir::Region& nested : op->regions) {
      Value* idle = idleIf(nested, scratch, extremes, b);
      Value* unreached =
          op->code == If && !idle->is(1) ? extremes.throughout(op->operands[0], &nested != &op->body()) : nullptr;
      all = b.apply(And, {all, unreached != nullptr ? b.apply(Or, {idle, unreached}) : idle});
    }
  }
  return all;
}

}  // namespace

void skip(LoopNest& nest, const Arguments& arguments) {
  constexpr size_t kMostLoops = 32;
  Op& loop = arguments.loop(0);
  nest.requireFreeOrder();
  require(isParallel(loop), "its iterations depend on each other");
  const MemorySet scratch = scratchOf(nest, loop);
  const std::vector<Op*> inner = loopsIn(loop.body());
  require(inner.size() <= kMostLoops, "it has too many loops");

  const std::vector<Op*> work = std::exchange(loop.body().ops, {});
  ir::Builder b(nest.module, loop.body(), loop.location);
  Op* branch = b.guard(b.boolean(true));
  branch->body().ops.assign(work.begin(), work.end() - 1);
  b.inside(branch).breakTo(branch);
  loop.body().ops.push_back(work.back());

  ir::Region test;
  ir::Builder before(nest.module, test, loop.location);
  Extremes extremes(nest.version, before, *branch, inner);
  branch->operands[0] = before.negate(idleIf(branch->body(), scratch, extremes, before));
  require(!branch->operands[0]->is(1), "no test on counters guards all that it writes");
  loop.body().ops.insert(loop.body().ops.begin(), test.ops.begin(), test.ops.end());
}

}  // namespace tornado::passes::steps
