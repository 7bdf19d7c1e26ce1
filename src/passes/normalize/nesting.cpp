#include "passes/normalize/nesting.h"

#include <algorithm>
#include <ranges>

#include "passes/analysis/nest_dependence.h"
#include "passes/analysis/subscripts.h"
#include "passes/analysis/variance.h"
#include "passes/schedule/steps/reorder.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// What stands between the loops will run for each element of the row.
constexpr int kHeaviestFactor = 16;

bool accumulatesInto(const Op& outer, const Op& row) {
  const Variance variance(outer.body().ops, {ir::counterOf(outer)});
  bool accumulates = false;
  bool moves = false;
  ir::walk(row.body(), [&](const Op& op) {
    if (op.code == Store) (variance.of(op.operands[0]) == 0 ? accumulates : moves) = true;
  });
  return accumulates && !moves;
}

bool sink(LoopNest& nest, Op& loop) {
  const Op* row = soleLoopIn(loop.body());
  if (loop.is(&attr::For::isIndependent) || !loop.results.empty() || row == nullptr || !isParallel(*row) ||
      weightOf(workOf(loop).first(workOf(loop).size() - 1)) > kHeaviestFactor || !accumulatesInto(loop, *row)) {
    return false;
  }
  try {
    steps::interchange(nest, loop);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

bool sinkGuard(LoopNest& nest, Op& loop) {
  const std::vector<Op*> around = nest.around(loop);
  if (bindingOf(loop) != ir::Binding::Grid || around.empty() || around.back()->code != If) return false;
  Op& guard = *around.back();
  Op* end = guard.body().terminator();
  if (soleLoopIn(guard.body()) != &loop || !guard.results.empty() || end->target != &guard ||
      !ir::isEmptyArm(guard.regions[1], guard)) {
    return false;
  }
  ir::Region made;
  ir::Builder b(nest.module, made, loop.location);
  ValueMap hoisted;
  std::vector<Value*> bounds = loop.operands;
  for (Value*& bound : bounds) bound = recompute(b, bound, definedIn({{&guard}}), hoisted);
  if (std::ranges::count(bounds, nullptr) != 0) return false;
  loop.operands = bounds;
  sinkIntoSoleLoop(nest.module, guard.body());
  made.ops.push_back(&loop);
  nest.replace(guard, made.ops);
  guard.body().ops = std::exchange(loop.body().ops, {&guard, loop.body().terminator()});
  guard.body().ops.back() = end;
  return true;
}

bool haveSameBounds(const Op& first, const Op& second) {
  Subscripts subscripts;
  return subscripts.of(ir::beginOf(first)) == subscripts.of(ir::beginOf(second)) &&
         subscripts.of(ir::endOf(first)) == subscripts.of(ir::endOf(second));
}

bool fuse(LoopNest& nest, Op& first) {
  std::vector<Op*>& ops = nest.regionOf(first).ops;
  const MemorySet written = writtenIn(first.body());
  const auto place = std::ranges::find(ops, &first);
  const auto next = std::find_if(place + 1, ops.end(), [&](const Op* op) {
    return !op->isPure() && (op->code != Load || written.contains(op->memory));
  });
  Op& second = **next;
  if (!isParallel(first) || !isParallel(second) || !haveSameBounds(first, second)) return false;
  const std::array both{&first, &second};
  if (!keepApart(nest.version, both, both)) return false;

  substitute(workOf(second), {{ir::counterOf(second), ir::counterOf(first)}});
  first.body().ops.insert(first.body().ops.end() - 1, workOf(second).begin(), workOf(second).end());
  std::rotate(place, place + 1, next);
  ops.erase(next);
  return true;
}

}  // namespace

bool sinkGuards(LoopNest& nest) {
  bool changed = false;
  for (Op* loop : nest.loops()) {
    while (sinkGuard(nest, *loop)) changed = true;
  }
  return changed;
}

bool sinkAccumulations(LoopNest& nest) {
  bool changed = false;
  const std::vector<Op*> loops = nest.loops();
  for (Op* loop : loops | std::views::reverse) {
    while (sink(nest, *loop)) changed = true;
  }
  return changed;
}

bool fuseSiblings(LoopNest& nest) {
  bool changed = false;
  while (std::ranges::any_of(nest.loops(), [&](Op* loop) { return fuse(nest, *loop); })) changed = true;
  return changed;
}

}  // namespace tornado::passes
