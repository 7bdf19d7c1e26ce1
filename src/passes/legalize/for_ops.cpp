#include "passes/legalize/for_ops.h"

#include "passes/rewriting/emit.h"
#include "passes/rewriting/for_loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

void runOnce(Op& loop) {
  ValueMap initial{{ir::counterOf(loop), ir::beginOf(loop)}};
  for (size_t i = 0; i < loop.results.size(); i++) initial[ir::carriedBy(loop)[i]] = ir::initialValuesOf(loop)[i];
  substitute(loop.body().ops, initial);
  for (Op* jump : jumpsTo(loop, Continue)) jump->become(Break);
  loop.become(Block);
  loop.operands.clear();
  loop.body().arguments.clear();
}

void lower(ir::Module& module, Op& loop) {
  if (constantCountOf(loop) == 1) return runOnce(loop);
  Value* counter = ir::counterOf(loop);
  const std::vector<Value*> carried(ir::carriedBy(loop).begin(), ir::carriedBy(loop).end());
  const std::vector<Op*> continues = jumpsTo(loop, Continue);
  const std::vector<Op*> work = std::exchange(loop.body().ops, {});
  ir::Builder b(module, loop.body(), loop.location);
  b.inside(b.guard(b.apply(Ge, {counter, ir::endOf(loop)}))).breakTo(&loop, carried);
  const bool stepsAtEnd = continues == std::vector{work.back()};
  Value* next = stepsAtEnd ? nullptr : plus(b, counter, 1);
  loop.body().ops.insert(loop.body().ops.end(), work.begin(), work.end() - 1);
  if (stepsAtEnd) next = plus(b, counter, 1);
  loop.body().ops.push_back(work.back());
  for (Op* jump : continues) jump->operands.insert(jump->operands.begin(), next);
  loop.operands.erase(loop.operands.begin() + 1);
  const int unroll = loop.get<attr::For>().unroll;
  loop.become(Loop);
  loop.get<attr::Loop>().unroll = unroll;
}

}  // namespace

void lowerForOps(ir::Module& module, ir::Function& function) {
  for (Op* loop : loopsIn(function.body)) lower(module, *loop);
}

}  // namespace tornado::passes
