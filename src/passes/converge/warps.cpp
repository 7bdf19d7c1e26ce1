#include <utility>

#include "ir/groups.h"
#include "passes/converge/converge.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool isShuffle(const Op& op) { return info(op.code).signature == ir::Signature::Shuffle; }

class Exchange {
 public:
  Exchange(ir::Module& module, ir::Memory* slots, Value* thread) : module_(module), slots_(slots), thread_(thread) {}

  // `isRead` says that some thread may still be reading the slots.
  void lower(ir::Region& region, bool isRead) {
    const Value* held = nullptr;
    for (Op* op : std::exchange(region.ops, {})) {
      Builder b(module_, region, op->location);
      if (isShuffle(*op)) {
        if (std::exchange(held, op->operands[0]) != op->operands[0]) publish(b, op->operands[0], isRead);
        results[op->result()] = fetch(b, *op);
        isRead = true;
        continue;
      }
      if (op->code == WarpBarrier) {
        op->become(Barrier);
        op->get<attr::Barrier>().kind = ir::BarrierKind::EmulatedWarp;
      }
      if (op->code == Barrier) isRead = false;
      if (ir::contains(*op, isShuffle)) {
        held = nullptr;
        isRead = true;
      }
      for (ir::Region& nested : op->regions) lower(nested, true);
      region.ops.push_back(op);
    }
  }

  ValueMap results;

 private:
  void publish(Builder& b, Value* value, bool isRead) {
    if (isRead) b.append(Barrier)->get<attr::Barrier>().kind = ir::BarrierKind::Exchange;
    b.store(slots_, thread_, b.convert(value->type.isFloat() ? b.apply(Bitcast, {value}) : value, slots_->element));
    b.append(Barrier)->get<attr::Barrier>().kind = ir::BarrierKind::Exchange;
  }

  Value* fetch(Builder& b, const Op& shuffle) {
    Value* lane = modulo(b, thread_, kWarpThreads);
    Value* source = modulo(b, shuffle.operands[1], kWarpThreads);
    if (shuffle.code == ShuffleXor) source = b.apply(Xor, {lane, source});
    if (shuffle.code == ShuffleDown) {
      source = plus(b, lane, source);
      source = b.select(b.apply(Lt, {source, b.i32(kWarpThreads)}), source, lane);
    }
    const ir::Type type = shuffle.result()->type;
    Value* word = b.load(slots_, plus(b, b.apply(And, {thread_, b.i32(-kWarpThreads)}), source));
    word = b.convert(word, type.isWide() ? ir::kI64 : ir::kI32);
    return type.isFloat() ? b.apply(Bitcast, {word}) : word;
  }

  ir::Module& module_;
  ir::Memory* slots_;  // one for each thread
  Value* thread_;
};

}  // namespace

void emulateWarps(ir::Module& module, ir::Function& kernel, int mostThreads) {
  bool usesWarps = false;
  bool isWide = false;
  ir::walk(kernel.body, [&](const Op& op) {
    usesWarps |= isShuffle(op) || op.code == WarpBarrier;
    isWide |= isShuffle(op) && op.result()->type.isWide();
  });
  if (!usesWarps) return;
  ir::Region start;
  Builder b(module, start);
  Value* thread = b.i32(0);
  for (const int axis : {2, 1, 0}) {
    Value* before = times(b, thread, b.threadIndex(GroupSize, axis));
    thread = plus(b, before, b.threadIndex(LocalId, axis));
  }
  const int slots = (mostThreads + kWarpThreads - 1) / kWarpThreads * kWarpThreads;
  Exchange exchange(module, module.newMemory("lanes", isWide ? ir::kI64 : ir::kI32, ir::Space::Shared, slots),
                    named(thread, "thread"));
  exchange.lower(kernel.body, false);
  substitute(kernel.body.ops, exchange.results);
  kernel.body.ops.insert(kernel.body.ops.begin(), start.ops.begin(), start.ops.end());
}

}  // namespace tornado::passes
