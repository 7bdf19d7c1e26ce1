#include "passes/schedule/steps/hoist.h"

#include <algorithm>
#include <ranges>

#include "passes/rewriting/clone.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;

void hoistFrom(LoopNest& nest, Op& loop) {
  const MemorySet written = writtenIn(loop.body());
  ValueSet inside = definedIn({{&loop}});
  ir::Region before;
  ir::Builder b(nest.module, before, loop.location);
  Value* runs = nullptr;
  ValueMap moved;
  std::erase_if(loop.body().ops, [&](Op* op) {
    if (!onlyReads(*op, [&](const ir::Memory* memory) { return !written.contains(memory); }) ||
        std::ranges::any_of(freeValues({{op}}), [&](const Value* value) { return inside.contains(value); })) {
      return false;
    }
    for (const Value* result : op->results) inside.erase(result);
    substitute({{op}}, moved);
    if (runs == nullptr && (!op->isPure() || op->hasGuardedFacts())) runs = runsAtAll(nest, b, loop);
    if (op->isPure() || runs->is(1)) {
      if (runs != nullptr && !runs->is(1)) op->forgetGuardedFacts();
      before.ops.push_back(op);
      return true;
    }
    const std::vector<Value*> results = appendOrZeros(b, runs, [&](ir::Builder& guarded) {
      return guarded.region->ops.emplace_back(Cloner{nest.module}.copy(*op))->results;
    });
    for (size_t i = 0; i < results.size(); i++) moved[op->results[i]] = results[i];
    return true;
  });
  substitute(loop.body().ops, moved);
  before.ops.push_back(&loop);
  nest.replace(loop, before.ops);
}

}  // namespace

void hoist(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  requireSequential(nest, loop);
  const std::vector<Op*> inner = loopsIn(loop.body());
  for (Op* each : inner | std::views::reverse) hoistFrom(nest, *each);
  hoistFrom(nest, loop);
}

}  // namespace tornado::passes::steps
