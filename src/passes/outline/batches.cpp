#include "passes/outline/batches.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "passes/parallelize/hoist.h"
#include "passes/parallelize/iteration_space.h"
#include "passes/parallelize/scratch.h"
#include "passes/rewriting/rewrite.h"
#include "passes/simplify/simplify.h"
#include "support/error.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

struct BatchLoop {
  Op* op = nullptr;
  Value* count = nullptr;
  Interval iterations;
};

struct Use {
  const Op* op = nullptr;
  const BatchLoop* loop = nullptr;  // null outside them
  std::optional<Footprint> footprint;
  bool isCertain = false;  // it happens in every iteration, unless there is a fault

  bool reads() const { return !op->results.empty() || op->code == Reduce; }
  bool writes() const { return op->effect() == ir::Effect::Write; }
};

// In the order of the graph.
using Uses = std::vector<Use>;

bool isMarked(const Op& op) { return op.is(&attr::Loop::isMarked); }
bool canSkipWhatFollows(Op& op) { return !escapesFrom(op).empty(); }

// Finds a task's loops, and how they and the code around them use memory.
class Survey {
 public:
  Survey(BatchTask& task, std::vector<Uses>& usesOfArrays)
      : task_(task), usesOfArrays_(usesOfArrays), footprints_(task.module->entry, task.scalars) {
    ir::Module& module = *task.module;
    if (!module.kernels.empty()) fail(ErrorKind::Unsupported, "the task {} is a prebuilt kernel", task.name);
    if (module.entry.mapping != ir::Mapping::Loops) {
      fail(ErrorKind::Unsupported, "the task {} uses KernelContext; write it as a @Parallel loop", task.name);
    }
    simplify(module);
    hoistLoopBounds(module);
    simplify(module);
    visit(module.entry.body, true);
    PrivateArrays privateArrays(module.entry);
    for (const auto& [id, uses] : usesOfOwnArrays_) noteOwnArray(uses, privateArrays);
    task.assumed = footprints_.known.consulted();
  }

  const std::deque<BatchLoop>& loops() const { return loops_; }

  // The task's own arrays through which the iterations of a loop hand something on.
  std::vector<std::pair<const Op*, ir::Memory*>> carried;

 private:
  void visit(ir::Region& region, bool isCertain) {
    for (Op* op : std::exchange(region.ops, {})) {
      if (op->is(&attr::Loop::isMarked)) {
        visitLoop(region, *op, isCertain);
      } else if (op->code == Loop && ir::contains(*op, isMarked)) {
        fail(ErrorKind::Unsupported, "the loop at {} repeats a @Parallel loop", placeOf(*op));
      } else if (op->code == Print) {
        fail(ErrorKind::Unsupported, "every batch would print what is printed at {}", placeOf(*op));
      } else {
        if (op->memory != nullptr) note({.op = op});
        for (ir::Region& nested : op->regions) visit(nested, false);
      }
      isCertain = isCertain && !canSkipWhatFollows(*op);
      region.ops.push_back(op);
    }
  }

  void visitLoop(ir::Region& before, Op& op, bool isCertain) {
    const IterationSpace space(op);
    const auto refuse = [&](std::string_view reason) {
      fail(ErrorKind::Unsupported, "the @Parallel loop at {} cannot be split, because {}", placeOf(op), reason);
    };
    if (!space.obstacle().empty()) refuse(space.obstacle());
    const Op* exitTest = space.info.exitTest();
    if (!ir::guardedJump(*exitTest)->operands.empty()) refuse("its counter is used after it");
    ir::Builder builder(*task_.module, before, op.location);
    Value* count = builder.apply(Max, {space.count(builder), builder.i32(0)});
    const std::optional<ir::Bits> known = footprints_.known.of(count);
    if (!known) refuse("its bound depends on the contents of an array");

    const BatchLoop& loop = loops_.emplace_back(BatchLoop{&op, count, footprints_.enter(op, known.value_or(0))});
    for (Op* outer : op.body().ops) {
      walkFrom(*outer, [&](const Op& access) {
        if (access.memory == nullptr) return;
        const bool hasIndex = access.memory->space == ir::Space::Argument && access.code != Clear;
        note({&access, &loop, hasIndex ? footprints_.of(access.operands[0]) : std::nullopt,
              isCertain && &access == outer});
      });
      isCertain = isCertain && (outer == exitTest || !canSkipWhatFollows(*outer));
    }
  }

  void note(const Use& use) {
    const ir::Memory& memory = *use.op->memory;
    (memory.space == ir::Space::Argument ? usesOfArrays_[task_.arrays[memory.id]] : usesOfOwnArrays_[memory.id])
        .push_back(use);
  }

  // Every batch makes it anew, so only the loop that writes it can be given what earlier batches left.
  void noteOwnArray(const Uses& uses, PrivateArrays& privateArrays) {
    const auto write = std::ranges::find_if(uses, [](const Use& use) { return use.loop != nullptr && use.writes(); });
    for (auto use = write; use != uses.end(); ++use) {
      if (!use->reads() || use->loop == write->loop) continue;
      fail(ErrorKind::Unsupported, "the array '{}' takes results from the @Parallel loop at {} to {}",
           use->op->memory->name, placeOf(*write->loop->op), placeOf(*use->op));
    }
    if (write == uses.end() || uses.front().loop == write->loop) return;
    Op& loop = *write->loop->op;
    Paths paths({{&loop}});
    if (!privateArrays.isScratch(*write->op->memory, loop, paths)) carried.emplace_back(&loop, write->op->memory);
  }

  BatchTask& task_;
  std::vector<Uses>& usesOfArrays_;
  Footprints footprints_;
  std::map<uint32_t, Uses> usesOfOwnArrays_;
  std::deque<BatchLoop> loops_;
};

// Fills in the slice, or returns why there is none as the end of a sentence.
std::string findSlice(const Uses& uses, size_t batchBytes, Slice& slice) {
  slice.elementBytes = uses.front().op->memory->element.bytes();
  slice.written = std::ranges::any_of(uses, &Use::writes);
  Footprint& all = slice.footprint = uses.front().footprint.value_or(Footprint{});
  for (const Use& use : uses) {
    const std::string place = placeOf(*use.op);
    if (use.loop == nullptr) return fmt::format("it is used at {}, outside any @Parallel loop", place);
    if (!use.footprint || use.footprint->stride == 0) {
      return fmt::format("its index at {} does not step with the counter of the outermost @Parallel loop", place);
    }
    if (use.footprint->stride != all.stride || use.op->memory->element != uses.front().op->memory->element) {
      return fmt::format("its indices at {} and at {} take different steps", placeOf(*uses.front().op), place);
    }
    all = {all.stride, std::min(all.low, use.footprint->low), std::max(all.high, use.footprint->high)};
    if (slice.written && all.width() > std::abs(all.stride)) {
      return fmt::format("it is written, and its index at {} reaches the elements of other iterations", place);
    }
    if (all.width() * slice.elementBytes > batchBytes) {
      return fmt::format("one iteration at {} reaches over {} bytes of it", place, all.width() * slice.elementBytes);
    }
  }
  return "";
}

bool isOverwritten(const Uses& uses, const Slice& slice, Interval iterations) {
  const Use& first = uses.front();
  return first.op->code == Store && first.isCertain && first.loop->iterations == iterations &&
         std::abs(slice.footprint.stride) == 1;
}

// Batches change the order of the loops' iterations, so only one loop may see what is written. Stores before it are
// left to the first batch.
void checkWholeArray(const Uses& uses, std::string_view whyWhole) {
  const auto write = std::ranges::find_if(uses, &Use::writes);
  if (write == uses.end()) return;
  const BatchLoop* user = nullptr;
  for (const Use& use : uses) {
    if (user == nullptr ? use.loop == nullptr && use.reads() : use.loop != user) {
      fail(ErrorKind::Unsupported, "the array '{}' is written at {} and used at {}, which cannot take turns, since {}",
           use.op->memory->name, placeOf(*write->op), placeOf(*use.op), whyWhole);
    }
    user = use.loop;
  }
}

class Rewriter {
 public:
  Rewriter(BatchTask& task, const Survey& survey, const Batching& batching)
      : module_(*task.module), survey_(survey), first_(addParameter("batch_first")), end_(addParameter("batch_end")) {
    firstOfAll_ = module_.constant(ir::kI32, batching.iterations.first);
    for (const Slice& slice : batching.slices) {
      Value* origin = addParameter("origin");
      for (const ir::Memory& memory : module_.memories) {
        if (memory.space != ir::Space::Argument || task.arrays[memory.id] != slice.array) continue;
        origin->name = memory.name + "_origin";
        origins_[&memory] = origin;
      }
    }
  }

  void rewrite(ir::Region& region, bool isInLoop) {
    for (Op* op : std::exchange(region.ops, {})) {
      ir::Builder b(module_, region, op->location);
      const auto loop = std::ranges::find(survey_.loops(), op, &BatchLoop::op);
      const bool isBatchLoop = loop != survey_.loops().end();
      for (const auto& [user, memory] : survey_.carried) {
        if (user == op) keepBetweenBatches(b, *op, *memory);
      }
      if (isBatchLoop) restrictToBatch(b, *loop);
      for (ir::Region& nested : op->regions) rewrite(nested, isInLoop || isBatchLoop);
      if (const auto origin = origins_.find(op->memory); origin != origins_.end()) {
        op->operands[0] = b.sub(op->operands[0], origin->second);
      }
      if (isInLoop || op->effect() != ir::Effect::Write || op->memory->space != ir::Space::Argument) {
        region.ops.push_back(op);
        continue;
      }
      Op* once = b.guard(b.apply(Eq, {first_, firstOfAll_}));
      once->body().ops.push_back(op);
      b.inside(once).breakTo(once);
    }
  }

 private:
  Value* addParameter(std::string name) {
    return module_.entry.parameters.emplace_back(
        module_.newValue(ir::kI32, Value::Kind::Parameter, nullptr, std::move(name)));
  }

  // Gives the loop a copy in a buffer, which lasts from batch to batch. The first batch fills it.
  void keepBetweenBatches(ir::Builder& before, Op& loop, ir::Memory& memory) {
    ir::Memory* kept = module_.newMemory(memory.name, memory.element, ir::Space::Temporary, memory.length);
    redirect(loop, &memory, kept);
    Op* once = before.guard(before.apply(Eq, {first_, firstOfAll_}));
    ir::Builder b = before.inside(once);
    LoopBody body = beginCountedLoop(b, b.i32(0), b.i32(memory.length));
    body.builder.store(kept, body.counter, body.builder.load(&memory, body.counter));
    endCountedLoop(body, b.i32(1));
    b.breakTo(once);
  }

  // The loop then counts from 0, and computes its old counters from that.
  void restrictToBatch(ir::Builder& before, const BatchLoop& batchLoop) {
    Op& loop = *batchLoop.op;
    const IterationSpace space(loop);
    Value* shift = before.i32(static_cast<int32_t>(batchLoop.iterations.first));
    Value* from = before.apply(Max, {before.sub(first_, shift), before.i32(0)});
    Value* to = before.apply(Min, {before.apply(Max, {before.sub(end_, shift), before.i32(0)}), batchLoop.count});
    Value* count = before.sub(to, from);

    ir::Region start;
    ir::Builder b(module_, start, loop.location);
    Value* number = module_.newValue(ir::kI32, Value::Kind::Argument, &loop, "in_batch");
    space.info.exitTest()->operands[0] = b.apply(Ge, {number, count});
    std::vector<Op*>& body = loop.body().ops;
    substitute(body, space.argumentsAt(b, b.add(from, number)));
    Value* next = b.add(number, b.i32(1));
    for (Op* jump : space.info.continues()) jump->operands = {next};
    body.insert(body.begin(), start.ops.begin(), start.ops.end());
    loop.operands = {b.i32(0)};
    loop.body().arguments = {number};
  }

  ir::Module& module_;
  const Survey& survey_;
  Value* first_;
  Value* end_;
  Value* firstOfAll_ = nullptr;
  std::unordered_map<const ir::Memory*, Value*> origins_;
};

Interval iterationsOf(const std::deque<Survey>& surveys) {
  std::optional<Interval> all;
  for (const Survey& survey : surveys) {
    for (const BatchLoop& loop : survey.loops()) {
      if (loop.iterations.size() == 0) continue;
      const Interval known = all.value_or(loop.iterations);
      all = {std::min(known.first, loop.iterations.first), std::max(known.end, loop.iterations.end)};
    }
  }
  return all.value_or(Interval{});
}

}  // namespace

Batching splitIntoBatches(std::span<BatchTask> tasks, std::span<const size_t> arrayBytes, size_t batchBytes) {
  std::vector<Uses> usesOfArrays(arrayBytes.size());
  std::deque<Survey> surveys;
  for (BatchTask& task : tasks) surveys.emplace_back(task, usesOfArrays);

  Batching batching{.iterations = iterationsOf(surveys)};
  batching.iterationsPerBatch = std::max<int64_t>(batching.iterations.size(), 1);
  for (size_t array = 0; array < arrayBytes.size(); ++array) {
    const Uses& uses = usesOfArrays[array];
    if (uses.empty()) continue;
    Slice slice{.array = array};
    if (const std::string obstacle = findSlice(uses, batchBytes, slice); !obstacle.empty()) {
      if (arrayBytes[array] > batchBytes) {
        fail(ErrorKind::Unsupported, "the array '{}' has {} bytes, and cannot be split since {}",
             uses.front().op->memory->name, arrayBytes[array], obstacle);
      }
      checkWholeArray(uses, obstacle);
      continue;
    }
    slice.needsContents = !isOverwritten(uses, slice, batching.iterations);
    const int64_t room = static_cast<int64_t>(batchBytes / slice.elementBytes) - slice.footprint.width();
    batching.iterationsPerBatch = std::min(batching.iterationsPerBatch, 1 + room / std::abs(slice.footprint.stride));
    batching.slices.push_back(slice);
  }

  for (size_t i = 0; i < tasks.size(); ++i) {
    Rewriter(tasks[i], surveys[i], batching).rewrite(tasks[i].module->entry.body, false);
  }
  return batching;
}

}  // namespace tornado::passes
