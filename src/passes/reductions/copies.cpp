#include "passes/reductions/copies.h"

#include "passes/reductions/combine.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/replace.h"
#include "support/remarks.h"

namespace tornado::passes {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

Copies::Copies(ir::Module& module, Op& launch, const std::vector<KeyWindow>& windows) {
  ir::Function& kernel = module.kernels[launch.get<attr::Launch>().kernel];
  const auto pass = [&](Value*& value, std::string name) {
    if (value->isConstant()) return;
    launch.operands.push_back(value);
    value = kernel.parameters.emplace_back(module.newValue(ir::kI32, Value::Kind::Parameter, nullptr, std::move(name)));
  };
  for (KeyWindow window : windows) {
    const std::string& name = window.memory->name;
    pass(window.first, name + "_first");
    pass(window.length, name + "_count");
    copies_.push_back(
        {window, module.newMemory(name + "_copy", window.type, ir::Space::Shared, window.capacity * window.replicas)});
    remark("a copy for each group");
  }
}

// An element's replicas are neighbours, so that a warp's threads use different banks.
void Copies::begin(Builder& b, const Partition& partition) {
  threads_ = partition.threads();
  Value* thread = b.threadIndex(LocalId, 0);
  for (const Copy& copy : copies_) {
    LoopBody loop = beginCountedLoop(b, thread, times(b, copy.length, copy.replicas));
    loop.builder.store(copy.own, loop.counter, identityOf(b, copy.combine, copy.type));
    endCountedLoop(loop, b.i32(threads_));

    Value* replica = modulo(b, thread, copy.replicas);
    replaceOps(b.module, partition.block().body(), [&](Builder& at, const Op& op) {
      if (op.code != Reduce || op.memory != copy.memory || combineOf(op) != copy.combine ||
          op.operands[1]->type != copy.type) {
        return false;
      }
      Value* place = plus(at, times(at, at.sub(op.operands[0], copy.first), copy.replicas), replica);
      if (copy.lanesMeet) {
        appendReduce(at, copy.combine, copy.own, place, op.operands[1]);
      } else {
        at.store(copy.own, place, combined(at, copy.combine, at.load(copy.own, place), op.operands[1]));
      }
      return true;
    });
  }
  awaitUpdates(b);
}

void Copies::awaitUpdates(Builder& b) const {
  if (!copies_.empty() && threads_ > 1) b.append(Barrier);
}

void Copies::merge(Builder& b) const {
  for (const Copy& copy : copies_) {
    LoopBody loop = beginCountedLoop(b, b.threadIndex(LocalId, 0), copy.length);
    Builder& each = loop.builder;
    Value* start = times(each, loop.counter, copy.replicas);
    // Threads that would read one bank begin at different replicas.
    Value* turn = quotient(each, start, kWarpThreads);
    Value* total = nullptr;
    for (int i = 0; i < copy.replicas; i++) {
      Value* part = each.load(copy.own, plus(each, start, modulo(each, plus(each, turn, i), copy.replicas)));
      total = i == 0 ? part : combined(each, copy.combine, total, part);
    }
    Guarded changed(each, isNotIdentity(each, copy.combine, total));
    appendReduce(changed.body, copy.combine, copy.memory, plus(changed.body, copy.first, loop.counter), total);
    changed.end();
    endCountedLoop(loop, b.i32(threads_));
  }
}

}  // namespace tornado::passes
