#include "passes/legalize/parallel_loops.h"

#include <utility>

#include "passes/legalize/routine_parts.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

Value* globalId(Builder& b, int axis) {
  Value* group = b.threadIndex(GroupId, axis);
  Value* start = times(b, group, b.threadIndex(GroupSize, axis));
  return plus(b, start, b.threadIndex(LocalId, axis));
}

class Lowering {
 public:
  Lowering(Module& module, const Function& kernel) : module_(module), kernel_(kernel) {}

  void append(Region& region, const std::vector<Op*>& ops) {
    for (Op* op : ops) {
      if (!region.ops.empty() && region.terminator()->isTerminator()) return;
      for (Value*& operand : op->operands) operand = lookUp(indices_, operand);
      Builder b(module_, region, op->location);
      if (op->code == Parallel) {
        kernel_.groupWidth != 0 ? runOneIteration(b, *op) : strideOver(b, *op);
      } else if (op->code == Continue && op->target->code == Parallel) {
        endIteration(b, *op);
      } else {
        for (Region& nested : op->regions) append(nested, std::exchange(nested.ops, {}));
        region.ops.push_back(op);
      }
    }
  }

 private:
  struct Stride {
    Op* loop;
    Value* step;
  };

  void runOneIteration(Builder& b, const Op& parallel) {
    const Value* old = parallel.body().arguments[0];
    Value* index = named(globalId(b, parallel.get<attr::Parallel>().axis), old->name.empty() ? "index" : old->name);
    indices_[old] = index;
    if (kernel_.groupSize == 0) returnIf(b, b.apply(Ge, {index, parallel.operands[0]}));
    append(*b.region, parallel.body().ops);
  }

  void strideOver(Builder& b, const Op& parallel) {
    const int axis = parallel.get<attr::Parallel>().axis;
    Value* limit = b.apply(Max, {parallel.operands[0], b.i32(0)});
    Value* groups = b.threadIndex(GroupCount, axis);
    Value* step = b.mul(groups, b.threadIndex(GroupSize, axis));
    Op* loop = b.append(Loop, {globalId(b, axis)});
    const Value* old = parallel.body().arguments[0];
    Value* index = indices_[old] = module_.addArgument(*loop, kI32, old->name);
    strides_[&parallel] = {loop, step};
    Builder body = b.inside(loop);
    body.inside(body.guard(body.negate(body.apply(ULt, {index, limit})))).breakTo(loop);
    append(loop->body(), parallel.body().ops);
  }

  void endIteration(Builder& b, const Op& jump) const {
    if (kernel_.groupWidth == 0) {
      const auto [loop, step] = strides_.at(jump.target);
      b.continueTo(loop, {b.add(loop->body().arguments[0], step)});
    } else if (&jump != jump.target->body().terminator()) {
      b.append(Return);
    }
  }

  Module& module_;
  const Function& kernel_;
  ValueMap indices_;
  std::unordered_map<const Op*, Stride> strides_;
};

}  // namespace

void lowerParallelLoops(Module& module) {
  for (Function& kernel : module.kernels)
    Lowering(module, kernel).append(kernel.body, std::exchange(kernel.body.ops, {}));
}

}  // namespace tornado::passes
