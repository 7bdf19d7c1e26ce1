#include "passes/normalize/fission.h"

#include <algorithm>

#include "passes/analysis/variance.h"
#include "passes/rewriting/clone.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool splitOffChain(LoopNest& nest, Op& loop) {
  constexpr size_t kMostCarried = 8;
  if (!loop.is(&attr::For::isIndependent) || loop.results.empty() || loop.results.size() > kMostCarried) return false;
  const Variance variance(workOf(loop), {ir::carriedBy(loop).begin(), ir::carriedBy(loop).end()});
  std::vector<Op*> chain;
  std::vector<Op*> rest;
  for (Op* op : workOf(loop)) (variance.of(*op) != 0 ? chain : rest).push_back(op);
  if (!std::ranges::all_of(chain, &Op::isPure)) return false;

  ir::Region made;
  made.ops.push_back(&loop);
  ir::Builder b(nest.module, made, loop.location);
  ForLoop second(b, nameOf(loop), ir::beginOf(loop), ir::endOf(loop), ir::initialValuesOf(loop), loop.get<attr::For>());
  Cloner cloner{nest.module, {{ir::counterOf(loop), second.counter}}};
  for (size_t i = 0; i < second.carried.size(); i++) cloner.values[ir::carriedBy(loop)[i]] = second.carried[i];
  const ValueSet mapped = definedIn(rest);
  const auto storesOnly = [&](const Op& store) {
    return !ir::contains(loop,
                         [&](const Op& op) { return &op != &store && op.memory == store.memory && op.code != Load; });
  };
  std::vector<Value*> inputs = freeValues(chain);
  inputs.insert(inputs.end(), nextValuesOf(loop).begin(), nextValuesOf(loop).end());
  for (Value* input : inputs) {
    if (!mapped.contains(input) || recompute(second.body, input, mapped, cloner.values) != nullptr) continue;
    const auto store = std::ranges::find_if(rest, [&](const Op* op) {
      return op->code == Store && op->operands[1] == input && op->memory->isGlobal() &&
             !op->memory->element.isNarrow() && storesOnly(*op);
    });
    Value* index = store != rest.end() ? recompute(second.body, (*store)->operands[0], mapped, cloner.values) : nullptr;
    if (index == nullptr) return false;
    cloner.values[input] = second.body.load((*store)->memory, index);
  }
  cloner.append(*second.body.region, chain);
  std::vector<Value*> next = nextValuesOf(loop);
  for (Value*& value : next) value = lookUp(cloner.values, value);
  const std::vector<Value*> results = second.end(next);
  // Dead code takes the chain out of the first loop.
  nest.replace(loop, made.ops, results);
  nest.simplify();
  return true;
}

}  // namespace tornado::passes
