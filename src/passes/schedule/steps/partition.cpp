#include "passes/schedule/steps/partition.h"

#include <algorithm>

#include "passes/analysis/accumulators.h"
#include "passes/reductions/combine.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {

using ir::Op;
using ir::Value;

void partition(LoopNest& nest, const Arguments& arguments) {
  Op& outer = arguments.loop(0);
  Op& inner = arguments.loop(1);
  requireSequential(nest, outer);
  const int members = requireShort(inner);
  require(std::ranges::count(workOf(outer), &inner) == 1, "the second loop is not directly in the first");
  require(!outer.results.empty() && std::ranges::equal(ir::initialValuesOf(inner), ir::carriedBy(outer)) &&
              inner.results == nextValuesOf(outer),
          "the loops do not carry the same values");
  std::vector<ir::Opcode> combines;
  std::vector<ir::Memory*> partials;
  for (const Value* result : outer.results) {
    const std::optional<ir::Opcode> combine = accumulatorOf(outer, combines.size(), nest.allows.reassociate);
    if (!combine) refuse("the order of what it carries would show");
    combines.push_back(*combine);
    partials.push_back(nest.module.newMemory("partial", result->type, ir::Space::Private, members));
  }

  forgetFactsOfSums(inner);

  ir::Region made;
  ir::Builder b(nest.module, made, outer.location);
  ForLoop start(b, arguments.newName(2), b.i32(0), b.i32(members), {}, kParallel);
  for (size_t i = 0; i < partials.size(); i++)
    start.body.store(partials[i], start.counter, identityOf(b, combines[i], partials[i]->element));
  start.end();

  ForLoop steps(b, nameOf(outer), ir::beginOf(outer), ir::endOf(outer), {}, outer.get<attr::For>());
  for (Op* op : workOf(outer)) {
    if (op != &inner) {
      steps.op->body().ops.push_back(op);
      continue;
    }
    ForLoop each(steps.body, nameOf(inner), b.i32(0), ir::endOf(inner), {}, inner.get<attr::For>());
    std::vector<Value*> sums;
    sums.reserve(partials.size());
    for (ir::Memory* partial : partials) sums.push_back(each.body.load(partial, each.counter));
    const std::vector<Value*> next = appendIteration(each.body, inner, each.counter, sums);
    for (size_t i = 0; i < partials.size(); i++) each.body.store(partials[i], each.counter, next[i]);
    each.end();
  }
  steps.end();
  substitute(steps.op->body().ops, {{ir::counterOf(outer), steps.counter}});
  // The steps now meet in the partial results.
  steps.op->get<attr::For>().isIndependent = false;

  ForLoop end(b, arguments.newName(3), b.i32(0), b.i32(members), ir::initialValuesOf(outer), kParallel);
  std::vector<Value*> next;
  next.reserve(partials.size());
  for (size_t i = 0; i < partials.size(); i++)
    next.push_back(combined(end.body, combines[i], end.carried[i], end.body.load(partials[i], end.counter)));
  for (const Value* sum : next) sum->op->get<attr::Arithmetic>().isFast = sum->type.isFloat();
  nest.replace(outer, made.ops, end.end(next));
}

}  // namespace tornado::passes::steps
