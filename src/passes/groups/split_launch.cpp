#include "passes/groups/split_launch.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <utility>

#include "ir/groups.h"
#include "ir/tensor.h"
#include "passes/converge/converge.h"
#include "passes/outline/outline.h"
#include "passes/rewriting/clone.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Memory;
using ir::Op;
using ir::Region;
using ir::Value;
using enum ir::Opcode;

constexpr int kEnded = -1;
constexpr int64_t kMostElements = int64_t{1} << 29;

bool isGridBarrier(const Op& op) { return op.code == Barrier && op.get<attr::Barrier>().kind == ir::BarrierKind::Grid; }

int64_t copiesOf(const Memory& local, const LaunchRoom& room) {
  return local.space == ir::Space::Shared ? room.groups : room.threads;
}

class Splitter {
 public:
  Splitter(ir::Module& module, const LaunchRoom& room) : module_(module), room_(room) {
    Builder b(module, ids_);
    group_ = b.i32(0);
    Value* groupThreads = b.i32(1);
    for (const int axis : {2, 1, 0}) {
      Value* before = b.mul(group_, b.threadIndex(GroupCount, axis));
      group_ = b.add(before, b.threadIndex(GroupId, axis));
      groupThreads = b.mul(groupThreads, b.threadIndex(GroupSize, axis));
    }
    Value* first = b.mul(group_, groupThreads);
    thread_ = b.add(first, ir::threadInGroup(b));
  }

  void run() {
    Builder host(module_, module_.entry.body, module_.entry.body.ops.front()->location);
    visit(std::exchange(module_.entry.body.ops, {}), host);
    endKernel(host);
    host.append(Return);
    for (Kernel& kernel : kernels_) passOnWaiting(kernel);
    moveLastingArraysToBuffers();
    for (Kernel& kernel : kernels_) {
      Region made;
      Builder b(module_, made, kernel.launch->location);
      outlineKernel(b, kernel.body.ops, {b.i32(1), b.i32(1), b.i32(1)}).mapping = ir::Mapping::UserGrid;
      *kernel.launch = *made.ops.front();
    }
    module_.entry.mapping = ir::Mapping::Loops;
  }

 private:
  struct Kernel {
    Region body;
    Memory* waits = nullptr;
    Op* launch = nullptr;
    bool repeats = false;
  };

  Memory* newBuffer(const std::string& name, ir::Type type, int64_t length) {
    return module_.newMemory(name, type, ir::Space::Temporary, static_cast<int32_t>(length));
  }

  Kernel& openKernel() {
    if (!std::exchange(isOpen_, true)) {
      kernels_.push_back(
          {.waits = module_.newMemory(kMaskName, ir::kI32, ir::Space::Private, 1), .repeats = loops_ > 0});
    }
    return kernels_.back();
  }

  // `code` is Break for the op's end, or Continue for a loop's next iteration or the second arm of an `if`.
  Value* placeOf(const Op* op, ir::Opcode code) {
    return module_.constant(ir::kI32, places_.try_emplace({op, code}, places_.size() + 1).first->second);
  }

  Builder stretch() { return {module_, stretch_}; }

  void visit(const std::vector<Op*>& ops, Builder& host) {
    for (Op* op : ops) {
      if (!ir::contains(*op, isGridBarrier)) {
        stretch_.ops.push_back(op);
      } else if (op->code == Barrier) {
        endKernel(host);
      } else {
        flattened_.insert(op);
        op->code == Loop ? visitLoop(*op, host) : visitArms(*op, host);
        resume(*op, Break);
      }
    }
  }

  void visitArms(Op& op, Builder& host) {
    if (op.code == If) {
      Builder b = stretch();
      b.inside(b.guard(b.negate(op.operands[0]))).continueTo(&op);
    }
    visit(op.body().ops, host);
    if (op.code != If) return;
    resume(op, Continue);
    visit(op.regions[1].ops, host);
  }

  void visitLoop(Op& loop, Builder& host) {
    stretch().continueTo(&loop, loop.operands);
    resume(loop, Continue);
    endKernel(host);
    Memory* goesOn = newBuffer("goes_on", ir::kI32, 1);
    Op* rounds = host.append(Loop);
    Builder round = host.inside(rounds);
    round.access(Clear, goesOn, {});
    loops_++;
    visit(loop.body().ops, round);
    resume(loop, Continue);
    stretch().store(goesOn, round.i32(0), round.i32(1));
    endKernel(round);
    loops_--;
    round.inside(round.guard(round.apply(Eq, {round.load(goesOn, round.i32(0)), round.i32(0)}))).breakTo(rounds);
    round.continueTo(rounds);
  }

  void resume(const Op& op, ir::Opcode code) {
    endStretch();
    Kernel& kernel = openKernel();
    Builder b(module_, kernel.body);
    Value* place = b.load(kernel.waits, b.i32(0));
    b.store(kernel.waits, b.i32(0), b.select(b.apply(Eq, {place, placeOf(&op, code)}), b.i32(0), place));
  }

  void endKernel(Builder& host) {
    endStretch();
    if (std::exchange(isOpen_, false)) kernels_.back().launch = host.append(Launch);
  }

  // Appends the ops that have been gathered, for the threads that run.
  void endStretch() {
    if (stretch_.ops.empty()) return;
    Kernel& kernel = openKernel();
    Builder b(module_, kernel.body);
    Op* guard = b.guard(b.apply(Eq, {b.load(kernel.waits, b.i32(0)), b.i32(0)}));
    if (!stretch_.terminator()->isTerminator()) stretch().breakTo(guard);
    deferJumps(stretch_, *guard, kernel.waits);
    Builder inside = b.inside(guard);
    ValueMap fetched;
    for (Value* value : freeValues(stretch_.ops)) fetch(inside, value, fetched);
    substitute(stretch_.ops, fetched);
    for (Op* op : std::exchange(stretch_.ops, {})) {
      inside.region->ops.push_back(op);
      homes_[op] = inside.region;
    }
  }

  void deferJumps(Region& region, Op& guard, Memory* waits) {
    for (Op* op : region.ops) {
      for (Region& nested : op->regions) deferJumps(nested, guard, waits);
    }
    const Op& jump = *region.terminator();
    if (!flattened_.contains(jump.target)) return;
    region.ops.pop_back();
    Builder b(module_, region, jump.location);
    const std::vector<Value*>& receivers = jump.code == Break ? jump.target->results : jump.target->body().arguments;
    for (size_t i = 0; i < jump.operands.size(); i++) keep(b, bufferOf(receivers[i]), thread_, jump.operands[i]);
    b.store(waits, b.i32(0), placeOf(jump.target, jump.code));
    b.breakTo(&guard);
  }

  static void keep(Builder& b, Memory* buffer, Value* thread, Value* value) {
    b.store(buffer, thread, value->type.isBool() ? b.select(value, b.i32(1), b.i32(0)) : value);
  }

  Memory* bufferOf(Value* value) {
    Memory*& buffer = buffers_[value];
    if (buffer != nullptr) return buffer;
    buffer = newBuffer(value->name.empty() ? "kept" : value->name + "_kept",
                       value->type.isBool() ? ir::kI32 : value->type, room_.threads);
    if (flattened_.contains(value->op)) return buffer;
    Region keeping;
    Builder b(module_, keeping, value->op->location);
    keep(b, buffer, recomputed(b, thread_), value);
    std::vector<Op*>& ops = homes_.at(value->op)->ops;
    ops.insert(std::ranges::find(ops, value->op) + 1, keeping.ops.begin(), keeping.ops.end());
    return buffer;
  }

  bool canRecompute(const Value* value) {
    if (value->op == nullptr) return true;
    if (const auto known = recomputable_.find(value); known != recomputable_.end()) return known->second;
    const bool can = value->op->isPure() &&
                     std::ranges::all_of(value->op->operands, [&](const Value* in) { return canRecompute(in); });
    return recomputable_[value] = can;
  }

  Value* fetch(Builder& b, Value* value, ValueMap& fetched) {
    if (value->op == nullptr || fetched.contains(value)) return lookUp(fetched, value);
    if (!canRecompute(value)) {
      Value* kept = b.load(bufferOf(value), fetch(b, thread_, fetched));
      return fetched[value] = value->type.isBool() ? b.apply(Ne, {kept, b.i32(0)}) : kept;
    }
    Op* twin = copyHead(module_, *value->op);
    for (Value*& operand : twin->operands) operand = fetch(b, operand, fetched);
    b.region->ops.push_back(twin);
    return fetched[value] = module_.addResult(*twin, value->type, value->name);
  }

  Value* recomputed(Builder& b, Value* id) {
    ValueMap fetched;
    return fetch(b, id, fetched);
  }

  // A thread counts as ended until it comes to the kernel's end, so that one that returns or faults does no more.
  void passOnWaiting(Kernel& kernel) {
    const std::vector<Op*> work = std::exchange(kernel.body.ops, {});
    const bool isLast = &kernel == &kernels_.back() && !kernel.repeats;
    Builder b(module_, kernel.body, kernel.launch->location);
    Value* thread = recomputed(b, thread_);
    b.store(kernel.waits, b.i32(0), &kernel == &kernels_.front() ? b.i32(0) : b.load(waiting_, thread));
    if (!isLast) b.store(waiting_, thread, b.i32(kEnded));
    kernel.body.ops.insert(kernel.body.ops.end(), work.begin(), work.end());
    if (!isLast) b.store(waiting_, thread, b.load(kernel.waits, b.i32(0)));
    b.append(Return);
  }

  void moveLastingArraysToBuffers() {
    std::unordered_map<const Memory*, const Kernel*> firstUsers;
    for (const Kernel& kernel : kernels_) {
      ir::walk(kernel.body, [&](const Op& op) {
        const Memory* array = op.memory;
        if (array == nullptr || array->isGlobal() || array == kernel.waits || moved_.contains(array)) return;
        if (firstUsers.emplace(array, &kernel).first->second == &kernel && !kernel.repeats) return;
        moved_[array] = newBuffer(array->name, array->element, array->length * copiesOf(*array, room_));
        if (array->space != ir::Space::Shared) return;
        Op* clear = module_.newOp(Clear, {}, op.location);
        clear->memory = moved_[array];
        module_.entry.body.ops.insert(module_.entry.body.ops.begin(), clear);
      });
    }
    for (Kernel& kernel : kernels_) useMovedArrays(kernel.body);
  }

  void useMovedArrays(Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (Region& nested : op->regions) useMovedArrays(nested);
      if (const auto buffer = moved_.find(op->memory); buffer != moved_.end()) {
        Builder b(module_, region, op->location);
        Value* length = b.i32(op->memory->length);
        Value* start = b.mul(recomputed(b, op->memory->space == ir::Space::Shared ? group_ : thread_), length);
        op->memory = buffer->second;
        if (op->code == Clear) {
          LoopBody each = beginCountedLoop(b, start, b.add(start, length));
          each.builder.store(op->memory, each.counter, b.zero(op->memory->element.widened()));
          endCountedLoop(each, b.i32(1));
          continue;
        }
        op->operands[0] = b.add(start, op->operands[0]);
      }
      region.ops.push_back(op);
    }
  }

  ir::Module& module_;
  LaunchRoom room_;
  Region ids_;  // computes the next two, and is copied to where they are needed
  Value* group_ = nullptr;
  Value* thread_ = nullptr;
  Memory* waiting_ = newBuffer("waiting", ir::kI32, room_.threads);

  std::deque<Kernel> kernels_;
  bool isOpen_ = false;  // the last kernel is still to be launched
  int loops_ = 0;
  Region stretch_;
  std::unordered_set<const Op*> flattened_;
  std::map<std::pair<const Op*, ir::Opcode>, int> places_;
  std::unordered_map<const Op*, Region*> homes_;
  std::unordered_map<const Value*, bool> recomputable_;
  std::unordered_map<const Value*, Memory*> buffers_;
  std::unordered_map<const Memory*, Memory*> moved_;
};

}  // namespace

LaunchRoom roomFor(const GridFacts& grid) {
  int64_t groups = 1;
  int64_t groupThreads = 1;
  for (const int axis : {0, 1, 2}) {
    groups = std::min(groups * grid.groupCount[axis], 2 * kMostElements);
    groupThreads *= grid.groupSize[axis];
  }
  groups = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(groups)));
  return {groups, groups * groupThreads};
}

bool hasGridBarrier(const ir::Function& kernel) {
  return std::ranges::any_of(kernel.body.ops, [](const Op* op) { return ir::contains(*op, isGridBarrier); });
}

bool canSplitLaunch(const ir::Function& kernel, const GridFacts& grid) {
  const LaunchRoom room = roomFor(grid);
  const auto isObstacle = [&](const Op& op) {
    return op.memory != nullptr && !op.memory->isGlobal() &&
           (ir::isTensorOp(op.code) || op.memory->length * copiesOf(*op.memory, room) > kMostElements);
  };
  return room.threads <= kMostElements &&
         std::ranges::none_of(kernel.body.ops, [&](const Op* op) { return ir::contains(*op, isObstacle); });
}

void splitLaunch(ir::Module& module, const GridFacts& grid) { Splitter(module, roomFor(grid)).run(); }

}  // namespace tornado::passes
