#include "passes/schedule/steps/carry.h"

#include <algorithm>

#include "passes/analysis/nest_dependence.h"
#include "passes/analysis/subscripts.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool isOnlyWrite(const Op& loop, const Op& store) {
  return !ir::contains(loop, [&](const Op& op) {
    return &op != &store && op.memory == store.memory && op.effect() == ir::Effect::Write;
  });
}

// Null if the index at the first iteration cannot be computed ahead of the loop.
Value* carryInto(LoopNest& nest, ir::Builder& before, Op& loop, const Op& load, Value* next) {
  ValueMap first{{ir::counterOf(loop), ir::beginOf(loop)}};
  Value* index = recompute(before, load.operands[0], definedIn({{&loop}}), first);
  if (index == nullptr) return nullptr;
  loop.operands.push_back(appendOrZeros(before, runsAtAll(nest, before, loop),
                                        [&](ir::Builder& b) { return std::vector{b.load(load.memory, index)}; })[0]);
  nextValuesOf(loop).push_back(next);
  nest.module.addResult(loop, next->type);
  return nest.module.addArgument(loop, next->type, "previous");
}

}  // namespace

void carry(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  requireSequential(nest, loop);
  const Value* counter = ir::counterOf(loop);
  const std::span<Op* const> work = workOf(loop);
  Subscripts subscripts;
  ir::Region before;
  ir::Builder b(nest.module, before, loop.location);
  const Variance variance({{&loop}}, {ir::counterOf(loop)});
  const ValueSet indices = indicesIn(loop);
  ValueMap passed;
  for (size_t at = 0; at < work.size(); at++) {
    const Op& store = *work[at];
    if (store.code != Store || store.operands.size() != 2 || store.memory->element.isNarrow() ||
        !isOnlyWrite(loop, store)) {
      continue;
    }
    const Polynomial& stored = subscripts.of(store.operands[0]);
    const std::optional<Polynomial> stride =
        indices.contains(store.operands[0]) ? subscripts.stride(store.operands[0], counter, 1, variance) : std::nullopt;
    for (size_t i = 0; i < work.size(); i++) {
      const Op& load = *work[i];
      if (load.code != Load || load.memory != store.memory || load.results.size() != 1) continue;
      const Polynomial distance = stored - subscripts.of(load.operands[0]);
      if (i > at && distance.isZero()) passed[load.result()] = lookUp(passed, store.operands[1]);
      if (i > at || distance != stride) continue;
      if (Value* previous = carryInto(nest, b, loop, load, store.operands[1])) passed[load.result()] = previous;
    }
  }
  require(!passed.empty(), "it loads nothing that it has just stored");
  for (auto& [load, value] : passed) {
    while (passed.contains(value)) value = passed.at(value);
  }
  substitute(loop.body().ops, passed);
  std::erase_if(loop.body().ops, [&](const Op* op) { return op->code == Load && passed.contains(op->result()); });
  before.ops.push_back(&loop);
  nest.replace(loop, before.ops);
  bool& isIndependent = loop.get<attr::For>().isIndependent;
  isIndependent = isIndependent || keepApart(nest.version, {{&loop}}, {{&loop}});
}

}  // namespace tornado::passes::steps
