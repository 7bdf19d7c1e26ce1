#include "passes/vectorize/phases.h"

#include <algorithm>
#include <array>
#include <climits>
#include <deque>
#include <optional>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/divergence.h"
#include "passes/analysis/steady_loads.h"
#include "passes/legalize/local_memory.h"
#include "passes/rewriting/clone.h"
#include "passes/vectorize/idle_threads.h"
#include "passes/vectorize/thread_loops.h"
#include "passes/vectorize/trees.h"
#include "passes/vectorize/vectorize.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

// The largest group, and a cache line more so that one thread's values do not all compete for the same cache set.
constexpr int kSlotLength = ir::kMostGroupThreads + 16;
// A copy of larger private arrays for every thread would not stay in the cache.
constexpr int64_t kMostPrivateElements = 256;
// A vector that holds a warp takes four registers or more, and LLVM gets as many copies of the code.
constexpr int kMostWarpOps = 500;

// Whether the whole group has to take the op's paths together.
bool isCollective(Op& op) { return containsOp(op, Opcode::Barrier) || !escapesFrom(op).empty(); }

// Threads may part ways after a region's last barrier, if they all leave it for the same place. That becomes one jump.
void joinExits(Module& module, Region& region) {
  Op& end = *region.terminator();
  const auto leavesAlike = [&](Op* op) {
    return !containsOp(*op, Opcode::Barrier) && std::ranges::all_of(escapesFrom(*op), [&](const Op* jump) {
      return jump->code == end.code && jump->target == end.target;
    });
  };
  const auto tail = std::find_if_not(region.ops.rbegin(), region.ops.rend(), leavesAlike).base();
  const auto first = std::find_if(tail, region.ops.end(), [](Op* op) { return isCollective(*op); });
  if (first != region.ops.end() && *first != &end) {
    Op* block = module.newOp(Opcode::Block, {}, end.location);
    block->body().ops.assign(first, region.ops.end());
    region.ops.erase(first, region.ops.end());
    region.ops.push_back(block);
    for (const Value* value : end.operands) module.addResult(*block, value->type);
    Builder(module, region, end.location).append(end.code, block->results)->target = end.target;
    for (Op* jump : escapesFrom(*block)) {
      jump->become(Opcode::Break);
      jump->target = block;
    }
  }
  for (Op* op : region.ops) {
    if (!containsOp(*op, Opcode::Barrier)) continue;
    for (Region& nested : op->regions) joinExits(module, nested);
  }
}

// An index that starts differently in each thread and moves by common steps need not be kept for each: the loop carries
// only the distance from the start. That also leaves it recognisably consecutive in the lanes.
void carryDistances(Module& module, Op& loop, const Divergence& divergence) {
  const LoopInfo info(loop);
  for (size_t i = 0; i < loop.operands.size(); ++i) {
    Value* argument = loop.body().arguments[i];
    const Op* increment = argument->type == kI32 ? info.increment(i) : nullptr;
    if (!increment || divergence.shape(loop.operands[i]).isUniform()) continue;
    Region start;
    Builder b(module, start, loop.location);
    Value* distance = loop.body().arguments[i] = module.newValue(kI32, Value::Kind::Argument, &loop, "distance");
    Value* next = b.apply(increment->code, {distance, LoopInfo::step(*increment, argument)});
    substitute(loop.body().ops, {{argument, b.add(std::exchange(loop.operands[i], b.i32(0)), distance)}});
    for (Op* jump : info.continues()) jump->operands[i] = next;
    loop.body().ops.insert(loop.body().ops.begin(), start.ops.begin(), start.ops.end());
  }
}

bool branchesAlike(const Region& region, const Divergence& divergence) {
  return std::ranges::all_of(region.ops, [&](Op* op) {
    if (op->regions.empty() || !isCollective(*op)) return true;
    return (op->code != Opcode::If || divergence.shape(op->operands[0]).isUniform()) &&
           std::ranges::all_of(op->regions, [&](const Region& nested) { return branchesAlike(nested, divergence); });
  });
}

// Whether all threads would do just the same, so that once is enough for the group.
bool isCommon(const Op& op, const Divergence& divergence) {
  const auto differs = [&](const Value* value) { return !divergence.shape(value).isUniform(); };
  return !contains(op, [&](const Op& nested) {
    if (std::ranges::any_of(nested.operands, differs) || std::ranges::any_of(nested.results, differs)) return true;
    if (nested.effect() != Effect::Write) return false;
    return nested.memory->space == Space::Private ? divergence.isVarying(nested.memory) : nested.code != Opcode::Clear;
  });
}

// Adds the memories that threads write in their phases.
void findOwnWrites(const Region& region, const Divergence& divergence, MemorySet& written) {
  for (Op* op : region.ops) {
    if (isCollective(*op)) {
      for (const Region& nested : op->regions) findOwnWrites(nested, divergence, written);
    } else if (!isCommon(*op, divergence)) {
      written.merge(writtenIn({{}, {op}}));
    }
  }
}

// Hopes that all threads keep the same in a private array, so that the group needs only one.
Divergence divergenceBetweenBarriers(const Function& kernel) {
  const ValueSet steady = steadyLoads(kernel);
  MemorySet varying = writtenIn(kernel.body);
  std::erase_if(varying, [](const Memory* memory) { return memory->space == Space::Private; });
  while (true) {
    Divergence divergence = Divergence::withinGroup(kernel, varying, steady);
    const size_t known = varying.size();
    findOwnWrites(kernel.body, divergence, varying);
    if (varying.size() == known) return divergence;
  }
}

// The threads have no need to share the zeroing.
void clearSharedArraysAtOnce(Function& kernel) {
  if (!zeroesSharedArrays(kernel)) return;
  for (Op* op : kernel.body.ops) {
    if (op->code == Opcode::Barrier) return;
    const MemorySet written = writtenIn({{}, {op}});
    if (op->code != Opcode::Loop || !op->results.empty() || written.size() != 1) continue;
    walk(op->body(), [&](const Op& store) {
      if (store.code == Opcode::Store) op->memory = store.memory;
    });
    op->become(Opcode::Clear);
    op->operands.clear();
    op->regions.clear();
  }
}

bool isShuffle(const Op& op) { return info(op.code).signature == Signature::Shuffle; }

class Splitter {
 public:
  Splitter(Module& module, Function& kernel, const Divergence& divergence)
      : module_(module), kernel_(kernel), divergence_(divergence) {}

  // Returns false if a phase that shuffles may come after a fault, and so lack threads whose values are wanted.
  bool run(bool hasBarriers) {
    split(kernel_.body);
    if (hasBarriers) keepPrivateArrays();
    for (Phase& phase : phases_) finish(phase);
    return std::ranges::none_of(
        phases_, [](const Phase& phase) { return phase.followsChecks && contains(*phase.nest, isShuffle); });
  }

 private:
  // Where code is being added, and what the values of other places are called there.
  struct Place {
    Builder builder;
    ValueMap values = {};
    std::array<Value*, 3> localId = {};
    Value* thread = nullptr;  // counted through the group
  };
  struct Phase : Place {
    Region* parent;
    Op* nest;  // a block around its loops
    Op* innermost = nullptr;
    Region* row = nullptr;       // what holds that
    bool followsChecks = false;  // with no barrier in between
    bool acts = false;
    bool checks = false;
  };

  bool isUniform(const Value* value) const { return divergence_.shape(value).isUniform(); }

  // A phase joins the region when it ends, so what the group does once in the meantime comes before it.
  void split(Region& region) {
    Place group{Builder(module_, region)};
    Phase* phase = nullptr;
    bool atBarrier = false;
    const auto current = [&]() -> Phase& { return *(phase ? phase : phase = &begin(group.builder)); };
    const auto leave = [&] {
      if (phase) region.ops.push_back(phase->nest);
      // Once its first thread has faulted, nothing in the group can fault earlier.
      if (mayHaveFaulted_ && (phase || atBarrier)) returnIfFaultBelow(group.builder, atBarrier ? INT32_MAX : 1);
      mayHaveFaulted_ &= !atBarrier;
      phase = nullptr;
      atBarrier = false;
    };
    for (Op* op : std::exchange(region.ops, {})) {
      group.builder.location = op->location;
      if (op->code == Opcode::Barrier) {
        atBarrier = true;
      } else if (!op->isTerminator() && !isCollective(*op)) {
        const bool common = isCommon(*op, divergence_);
        // No other thread can tell on which side of a barrier a pure op runs.
        if ((atBarrier && !op->isPure()) || (common && !writtenIn({{}, {op}}).empty())) leave();
        if (common && (!phase || mayPrecede(*op, *phase))) {
          appendTo(group, *op);
        } else {
          append(current(), *op);
        }
      } else {
        passOwnValues(*op, current);
        leave();
        splitCollective(group, *op);
      }
    }
  }

  void splitCollective(Place& group, Op& op) {
    for (Value*& operand : op.operands) operand = obtain(group, operand);
    group.builder.region->ops.push_back(&op);
    const bool before = mayHaveFaulted_;
    const bool after = before || containsOp(op, Opcode::Check);
    for (Region& nested : op.regions) {
      mayHaveFaulted_ = op.code == Opcode::Loop ? after : before;
      split(nested);
    }
    mayHaveFaulted_ = after;
    const auto isOwn = [&](const Value* value) { return !isUniform(value); };
    std::erase_if(op.results, isOwn);
    if (op.code == Opcode::Loop) std::erase_if(op.body().arguments, isOwn);
  }

  // For an op that writes nothing.
  bool mayPrecede(Op& op, const Phase& phase) const {
    if ((phase.checks && !op.isPure()) || (phase.acts && containsOp(op, Opcode::Check))) return false;
    return std::ranges::none_of(freeValues({{&op}}), [&](const Value* value) {
      const auto home = homes_.find(value);
      return home != homes_.end() && home->second == &phase;
    });
  }

  // The values of a jump or a loop that differ between threads go through their receivers' slots.
  void passOwnValues(Op& op, const auto& currentPhase) {
    if (op.operands.empty() || op.code == Opcode::If) return;
    const Op& target = op.target ? *op.target : op;
    const std::vector<Value*>& receivers = op.code == Opcode::Break ? target.results : target.body().arguments;
    std::vector<std::pair<const Value*, Value*>> moves;
    const std::vector<Value*> operands = std::exchange(op.operands, {});
    for (size_t i = 0; i < operands.size(); ++i) {
      if (isUniform(receivers[i])) {
        op.operands.push_back(operands[i]);
      } else {
        moves.emplace_back(receivers[i], obtain(currentPhase(), operands[i]));
      }
    }
    for (const auto& [receiver, value] : moves) save(currentPhase(), receiver, value);
  }

  void returnIfFaultBelow(Builder& b, int32_t thread) {
    b.inside(b.guard(b.apply(Opcode::Lt, {b.threadIndex(Opcode::FirstFault, 0), b.i32(thread)})))
        .append(Opcode::Return);
  }

  Phase& begin(Builder& group) {
    Op* nest = module_.newOp(Opcode::Block, {}, group.location);
    Phase& phase = phases_.emplace_back(Phase{{group.inside(nest)}, group.region, nest});
    Builder& b = phase.builder;
    phase.followsChecks = mayHaveFaulted_;
    phase.thread = b.i32(0);
    Op* outer = nest;
    for (const int dimension : {2, 1, 0}) {
      Value* count = groupSizeOf(b, kernel_, dimension);
      Value* before = b.mul(phase.thread, count);
      // The threads after one that has faulted cannot fault earlier, and the rest go on to the next barrier.
      if (dimension == 0 && mayHaveFaulted_) count = b.sub(b.threadIndex(Opcode::FirstFault, 0), before);
      phase.row = b.region;
      Op* loop = b.append(Opcode::Parallel, {count});
      loop->get<attr::Parallel>().axis = dimension;
      b.append(outer == nest ? Opcode::Break : Opcode::Continue)->target = outer;
      outer = loop;
      b.region = &loop->body();
      phase.localId[dimension] = module_.addArgument(*loop, kI32, std::string("local_") + "xyz"[dimension]);
      phase.thread = b.add(before, phase.localId[dimension]);
    }
    phase.innermost = outer;
    return phase;
  }

  void finish(Phase& phase) {
    const bool hasEffect = std::ranges::any_of(
        phase.innermost->body().ops, [](const Op* op) { return !op->isPure() && op->effect() != Effect::Read; });
    phase.builder.continueTo(phase.innermost);
    if (!hasEffect) {
      std::erase(phase.parent->ops, phase.nest);
      return;
    }
    Region count;
    Builder before(module_, count, phase.nest->location);
    const Value* width = groupSizeOf(before, kernel_, 0);
    skipIdleThreads(before, *phase.innermost, width->isConstant() ? static_cast<int>(width->bits) : kMostGroupThreads,
                    contains(*phase.innermost, isShuffle) ? kWarpSize : 1);
    phase.row->ops.insert(std::ranges::find(phase.row->ops, phase.innermost), count.ops.begin(), count.ops.end());
  }

  void appendTo(Place& place, Op& op) {
    Op* const ops[] = {&op};
    for (Value* value : freeValues(ops)) obtain(place, value);
    substitute(ops, place.values);
    place.builder.region->ops.push_back(&op);
  }

  void append(Phase& phase, Op& op) {
    phase.builder.location = op.location;
    for (Value* result : op.results) homes_[result] = &phase;
    // Pure ops are made where they are needed, from their original operands.
    if (op.isPure()) return;
    appendTo(phase, op);
    for (Value* result : op.results) phase.values[result] = result;
    phase.acts |= op.effect() != Effect::Read;
    phase.checks |= containsOp(op, Opcode::Check);
    mayHaveFaulted_ |= phase.checks;
  }

  // What follows from the ids and uniform values is cheaper to compute again than to keep, and shows its pattern.
  bool isRecomputed(const Value* value) {
    if (isUniform(value)) return true;
    if (value->kind != Value::Kind::Result || !value->op->isPure() || value->type.isFloat()) return false;
    if (const auto found = recomputed_.find(value); found != recomputed_.end()) return found->second;
    const bool all = std::ranges::all_of(value->op->operands, [&](const Value* part) { return isRecomputed(part); });
    return recomputed_[value] = all;
  }

  Value* obtain(Place& place, Value* value) {
    if (const auto found = place.values.find(value); found != place.values.end()) return found->second;
    const auto home = homes_.find(value);
    if (home == homes_.end()) return isUniform(value) ? value : place.values[value] = restore(place, value);
    const Op& op = *value->op;
    if (op.code == Opcode::LocalId) return place.values[value] = place.localId[op.get<attr::Axis>().axis];
    if (op.isPure() && (home->second == &place || isRecomputed(value))) {
      std::vector<Value*> operands = op.operands;
      for (Value*& operand : operands) operand = obtain(place, operand);
      Op* copy = place.builder.append(op.code, std::move(operands));
      copy->attributes = op.attributes;
      copy->location = op.location;
      return place.values[value] = module_.addResult(*copy, value->type, value->name);
    }
    if (!slots_.contains(value)) save(*home->second, value, obtain(*home->second, value));
    return place.values[value] = restore(place, value);
  }

  Memory* slotOf(const Value* value) {
    Memory*& slot = slots_[value];
    if (!slot) {
      slot = module_.newMemory(value->name.empty() ? "kept" : value->name + "_kept",
                               value->type.isBool() ? kI32 : value->type, Space::Shared,
                               isUniform(value) ? 1 : kSlotLength);
    }
    return slot;
  }

  void save(Phase& phase, const Value* owner, Value* value) {
    Builder& b = phase.builder;
    if (value->type.isBool()) value = b.select(value, b.i32(1), b.i32(0));
    b.store(slotOf(owner), isUniform(owner) ? b.i32(0) : phase.thread, value);
  }

  Value* restore(Place& place, const Value* owner) {
    Builder& b = place.builder;
    Value* value = b.load(slotOf(owner), isUniform(owner) ? b.i32(0) : place.thread);
    return owner->type.isBool() ? b.apply(Opcode::Ne, {value, b.i32(0)}) : value;
  }

  // A private array that outlives a phase becomes a shared one, with the threads' copies interleaved.
  void keepPrivateArrays() {
    std::unordered_map<const Memory*, const Phase*> madeIn;
    std::unordered_map<const Memory*, Memory*> kept;
    for (const Phase& phase : phases_) {
      walk(phase.innermost->body(), [&](const Op& op) {
        const Memory* array = op.memory;
        if (!array || array->space != Space::Private || !divergence_.isVarying(array) || kept.contains(array)) return;
        const bool makes = op.code == Opcode::Clear && std::ranges::count(phase.innermost->body().ops, &op) == 1;
        if (madeIn.try_emplace(array, makes ? &phase : nullptr).first->second == &phase) return;
        kept[array] = module_.newMemory(array->name, array->element, Space::Shared, array->length * kSlotLength);
      });
    }
    for (const Phase& phase : phases_) interleave(phase.innermost->body(), phase.thread, kept);
  }

  void interleave(Region& region, Value* thread, const std::unordered_map<const Memory*, Memory*>& kept) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (Region& nested : op->regions) interleave(nested, thread, kept);
      Builder b(module_, region, op->location);
      const auto indexOf = [&](Builder& at, Value* element) {
        return at.add(at.mul(element, b.i32(kSlotLength)), thread);
      };
      if (kept.contains(op->memory) && op->code == Opcode::Clear) {
        LoopBody body = beginCountedLoop(b, b.i32(0), b.i32(op->memory->length));
        body.builder.store(kept.at(op->memory), indexOf(body.builder, body.counter),
                           b.zero(op->memory->element.widened()));
        endCountedLoop(body, b.i32(1));
        continue;
      }
      if (kept.contains(op->memory)) {
        op->operands[0] = indexOf(b, op->operands[0]);
        op->memory = kept.at(op->memory);
      }
      region.ops.push_back(op);
    }
  }

  Module& module_;
  Function& kernel_;
  const Divergence& divergence_;
  bool mayHaveFaulted_ = false;  // some thread, since the last barrier
  std::deque<Phase> phases_;
  std::unordered_map<const Value*, Phase*> homes_;  // of the values that the phases compute
  std::unordered_map<const Value*, Memory*> slots_;
  std::unordered_map<const Value*, bool> recomputed_;
};

bool has(const Function& kernel, const auto& test) {
  return std::ranges::any_of(kernel.body.ops, [&](const Op* op) { return contains(*op, test); });
}

bool hasOp(const Function& kernel, Opcode code) {
  return has(kernel, [&](const Op& op) { return op.code == code; });
}

// Of the arrays of which each thread needs its own.
int64_t privateElements(const Function& kernel, const Divergence& divergence) {
  int64_t elements = 0;
  for (const Memory* memory : writtenIn(kernel.body)) {
    if (memory->space == Space::Private && divergence.isVarying(memory)) elements += memory->length;
  }
  return elements;
}

// Whether each phase can run with one warp in each vector, so that its shuffles need not wait.
bool warpsFitVectors(const Function& kernel) {
  if (kernel.mapping != Mapping::UserGrid || kernel.groupWidth == 0 || kernel.groupWidth % kWarpSize != 0) return false;
  // A lane that spins on a lock would keep the others from running.
  if (hasOp(kernel, Opcode::AtomicCas) || hasOp(kernel, Opcode::AtomicExchange)) return false;
  int size = 0;
  walk(kernel.body, [&](const Op&) { ++size; });
  return size <= kMostWarpOps;
}

// If this fails for a kernel that shuffles, that is spoilt.
bool trySplitting(Module& module, Function& kernel) {
  const bool hasBarriers = hasOp(kernel, Opcode::Barrier);
  kernel.body.terminator()->become(Opcode::Return);  // it may have been unreachable
  joinExits(module, kernel.body);
  const auto analyze = [&] {
    return hasBarriers ? divergenceBetweenBarriers(kernel) : Divergence::withinGroup(kernel);
  };
  Divergence divergence = analyze();
  if (!branchesAlike(kernel.body, divergence)) return false;
  if (synchronizes(kernel) && privateElements(kernel, divergence) > kMostPrivateElements) return false;
  clearSharedArraysAtOnce(kernel);
  walk(kernel.body, [&](Op& op) {
    if (op.code == Opcode::Loop && containsOp(op, Opcode::Barrier)) carryDistances(module, op, divergence);
  });
  divergence = analyze();
  if (!Splitter(module, kernel, divergence).run(hasBarriers)) return false;
  if (hasBarriers) remark("barrier phases");
  return true;
}

}  // namespace

void splitIntoPhases(Module& module, Function& kernel) {
  unrollTrees(module, kernel);
  if (!has(kernel, isShuffle)) {
    trySplitting(module, kernel);
  } else if (warpsFitVectors(kernel)) {
    Function copy = cloneKernel(module, kernel);
    if (!trySplitting(module, copy)) return;
    kernel = std::move(copy);
    remark("warps as vectors");
  }
}

}  // namespace tornado::passes
