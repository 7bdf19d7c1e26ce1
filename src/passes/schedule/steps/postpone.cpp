#include "passes/schedule/steps/postpone.h"

#include <algorithm>

#include "passes/analysis/variance.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

void postpone(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  require(bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  require(std::ranges::count(workOf(loop), Check, &Op::code) != 0, "the loop checks nothing");
  for (Value* carried : ir::carriedBy(loop)) {
    // After a failure it holds nonsense.
    const Variance variance(loop.body().ops, {carried});
    require(std::ranges::all_of(workOf(loop), [&](Op* op) { return op->isPure() || variance.of(*op) == 0; }),
            "what the loop carries decides what it reads");
  }
  ir::Region made;
  Builder b(nest.module, made, loop.location);
  std::vector<Value*> initial(ir::initialValuesOf(loop).begin(), ir::initialValuesOf(loop).end());
  initial.push_back(b.i32(0));
  ForLoop unchecked(b, nameOf(loop), ir::beginOf(loop), ir::endOf(loop), initial, {.isIndependent = true});
  Builder& each = unchecked.body;
  Cloner cloner{nest.module, {{ir::counterOf(loop), unchecked.counter}}};
  for (size_t i = 0; i < loop.results.size(); i++) cloner.values[ir::carriedBy(loop)[i]] = unchecked.carried[i];
  Value* passes = b.boolean(true);
  for (Op* op : workOf(loop)) {
    if (op->code == Check) {
      passes = each.apply(And, {passes, lookUp(cloner.values, op->operands[0])});
      continue;
    }
    require(onlyReads(*op, [](const ir::Memory*) { return true; }), "the loop does more than read, compute and check");
    const std::vector<Value*> results = appendOrZeros(each, op->isPure() ? b.boolean(true) : passes, [&](Builder& at) {
      Op* twin = at.region->ops.emplace_back(cloner.copy(*op));
      if (op->isPure() && !passes->is(1)) twin->forgetGuardedFacts();
      return twin->results;
    });
    for (size_t i = 0; i < results.size(); i++) cloner.values[op->results[i]] = results[i];
  }
  std::vector<Value*> next = nextValuesOf(loop);
  for (Value*& value : next) value = lookUp(cloner.values, value);
  next.push_back(each.apply(Or, {unchecked.carried.back(), each.select(passes, b.i32(0), b.i32(1))}));
  std::vector<Value*> results = unchecked.end(next);

  Guarded again(b, b.apply(Ne, {results.back(), b.i32(0)}));
  results.pop_back();
  again.body.region->ops.emplace_back(Cloner{nest.module}.copy(loop))->get<attr::For>().unroll = 1;
  again.end();
  nest.replace(loop, made.ops, results);
  forgetFactsOfSums(*unchecked.op);
}

}  // namespace tornado::passes::steps
