#include "passes/legalize/exact_exits.h"

#include <algorithm>

#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

// Nothing else moves evenly with the counter, so there is nothing to count in its place.
bool countsAlone(const Op& loop, const ir::CountedLoop& counted) {
  const auto isOtherInteger = [&](const ir::Value* value) {
    return value != counted.variable && value->type.isInteger();
  };
  return std::ranges::none_of(loop.body().arguments, isOtherInteger) && !ir::contains(loop, [&](const Op& op) {
           if (op.isTerminator() || &op == counted.increment || &op == counted.exitTest->operands[0]->op) return false;
           return std::ranges::any_of(op.operands, [&](const ir::Value* value) {
             return value == counted.variable || value == counted.increment->result();
           });
         });
}

void makeExitExact(ir::Module& module, const Op& loop) {
  const ir::LoopInfo info(loop);
  const auto counted = ir::matchCountedLoop(loop, info);
  if (!counted || (counted->comparison != Lt && counted->comparison != Le)) return;
  const ir::Value* step = ir::LoopInfo::step(*counted->increment, counted->variable);
  if (!counted->start->isConstant() || !counted->bound->isConstant() || !step->isConstant()) return;
  const auto canFault = [](const Op& op) { return op.effect() == ir::Effect::Fault; };
  if (info.exits().size() == 1 && !ir::contains(loop, canFault)) return;
  if (countsAlone(loop, *counted)) return;

  const auto isSmall = [](const ir::Value* value) { return value->bits >= INT32_MIN && value->bits <= INT32_MAX; };
  if (!isSmall(counted->start) || !isSmall(counted->bound) || !isSmall(step)) return;
  const int64_t stride = counted->increment->code == Add ? step->bits : -step->bits;
  const int64_t span = counted->bound->bits + (counted->comparison == Le ? 1 : 0) - counted->start->bits;
  if (stride <= 0 || span <= 0) return;
  const int64_t end = counted->start->bits + ((span + stride - 1) / stride * stride);
  if (end > INT32_MAX) return;
  Op& leaves = *counted->exitTest->operands[0]->op;
  leaves.become(Eq);
  leaves.operands = {counted->variable, module.constant(counted->variable->type, end)};
}

}  // namespace

void makeExitsExact(ir::Module& module) {
  for (const ir::Function& kernel : module.kernels) {
    ir::walk(kernel.body, [&](const Op& op) {
      if (op.code == Loop) makeExitExact(module, op);
    });
  }
}

}  // namespace tornado::passes
