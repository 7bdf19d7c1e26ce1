#include "passes/parallelize/twin_launches.h"

#include "passes/rewriting/clone.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kExtents = 3;

}  // namespace

void runInOrder(ir::Module& module, Op& loop) {
  ir::Region start;
  Builder b(module, start, loop.location);
  Value* counter = loop.body().arguments[0];
  b.inside(b.guard(b.apply(Ge, {counter, loop.operands[0]}))).breakTo(&loop);
  Value* next = b.add(counter, b.i32(1));
  for (Op* jump : jumpsTo(loop, Continue)) jump->operands = {next};
  loop.body().ops.insert(loop.body().ops.begin(), start.ops.begin(), start.ops.end());
  loop.become(Loop);
  loop.operands = {b.i32(0)};
}

std::vector<Op*> nestOf(const ir::Function& kernel) {
  std::vector<Op*> nest;
  ir::walk(kernel.body, [&](Op& op) {
    if (op.code == Parallel) nest.push_back(&op);
  });
  return nest;
}

Op* twinOf(ir::Module& module, const Op& launch) {
  Op* twin = copyHead(module, launch);
  twin->get<attr::Launch>().kernel = static_cast<int32_t>(module.kernels.size());
  module.kernels.push_back(cloneKernel(module, module.kernels[launch.get<attr::Launch>().kernel]));
  return twin;
}

Op* orderedTwinOf(ir::Module& module, const Op& launch, int depth) {
  Op* twin = twinOf(module, launch);
  ir::Function& kernel = module.kernels.back();
  const int lost = kernel.dimensions - depth;
  for (Op* loop : nestOf(kernel)) {
    if (loop->get<attr::Parallel>().axis < lost) {
      runInOrder(module, *loop);
    } else {
      loop->get<attr::Parallel>().axis -= lost;
    }
  }
  kernel.dimensions = depth;
  kernel.groupSize = kernel.groupWidth = 0;
  for (int axis = 0; axis < kExtents; axis++)
    twin->operands[axis] = axis < depth ? launch.operands[axis + lost] : module.constant(ir::kI32, 1);
  return twin;
}

}  // namespace tornado::passes
