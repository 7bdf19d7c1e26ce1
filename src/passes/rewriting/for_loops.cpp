#include "passes/rewriting/for_loops.h"

#include <algorithm>
#include <utility>

#include "passes/rewriting/clone.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

std::optional<int64_t> constantCountOf(const Op& loop) {
  if (!ir::beginOf(loop)->isConstant() || !ir::endOf(loop)->isConstant()) return std::nullopt;
  return std::max<int64_t>(ir::endOf(loop)->bits - ir::beginOf(loop)->bits, 0);
}

std::vector<Op*> loopsIn(const ir::Region& region) {
  std::vector<Op*> loops;
  ir::walk(region, [&](Op& op) {
    if (op.code == For) loops.push_back(&op);
  });
  return loops;
}

Op* soleLoopIn(const ir::Region& region) {
  const std::vector<Op*>& ops = region.ops;
  if (ops.size() < 2 || ops[ops.size() - 2]->code != For) return nullptr;
  std::optional<MemorySet> written;
  const bool isPerfect = std::all_of(ops.begin(), ops.end() - 2, [&](const Op* op) {
    if (op->code != Load) return op->isPure();
    if (!written) written = writtenIn(region);
    return op->results.size() == 1 && !written->contains(op->memory);
  });
  return isPerfect ? ops[ops.size() - 2] : nullptr;
}

void sinkIntoSoleLoop(ir::Module& module, ir::Region& region) {
  Op& loop = *region.ops[region.ops.size() - 2];
  const std::vector<Op*> before(region.ops.begin(), region.ops.end() - 2);
  const std::vector<Op*> after(region.ops.end() - 2, region.ops.end());
  const ValueSet sunk = definedIn(before);
  region.ops.clear();
  ir::Builder b(module, region, loop.location);
  ValueMap copies;
  for (Op* op : after) {
    for (Value*& operand : op->operands) operand = reload(b, operand, sunk, copies);
  }
  region.ops.insert(region.ops.end(), after.begin(), after.end());
  loop.body().ops.insert(loop.body().ops.begin(), before.begin(), before.end());
}

ForLoop::ForLoop(ir::Builder& outside, std::string name, Value* begin, Value* end, std::span<Value* const> initial,
                 attr::For attributes)
    : op(outside.append(For, {begin, end})),
      body(outside.inside(op)),
      counter(outside.module.addArgument(*op, ir::kI32, std::move(name))) {
  op->attributes = attributes;
  for (Value* value : initial) {
    op->operands.push_back(value);
    carried.push_back(body.module.addArgument(*op, value->type, value->name));
    body.module.addResult(*op, value->type, value->name);
  }
}

std::vector<Value*> ForLoop::end(std::vector<Value*> next) {
  body.continueTo(op, std::move(next));
  return op->results;
}

std::vector<Value*> appendIteration(ir::Builder& builder, const Op& loop, Value* counter,
                                    std::span<Value* const> carried) {
  Cloner cloner{builder.module, {{ir::counterOf(loop), counter}}};
  for (size_t i = 0; i < carried.size(); i++) cloner.values[ir::carriedBy(loop)[i]] = carried[i];
  cloner.append(*builder.region, workOf(loop));
  std::vector<Value*> next = nextValuesOf(loop);
  for (Value*& value : next) value = lookUp(cloner.values, value);
  return next;
}

int weightOf(std::span<Op* const> ops) {
  constexpr int kFunction = 20;
  constexpr int kDivision = 8;
  int weight = 0;
  for (Op* outer : ops) {
    walkFrom(*outer, [&](const Op& op) {
      const bool divides = op.code == Div || op.code == Rem || op.code == Sqrt;
      weight += ir::isInexactFunction(op.code) ? kFunction : divides ? kDivision : 1;
    });
  }
  return weight;
}

}  // namespace tornado::passes
