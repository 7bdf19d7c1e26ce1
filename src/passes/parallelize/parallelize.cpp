#include "passes/parallelize/parallelize.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "passes/analysis/dependence.h"
#include "passes/parallelize/inner_reductions.h"
#include "passes/parallelize/iteration_space.h"
#include "passes/parallelize/keyed_updates.h"
#include "passes/parallelize/scratch.h"
#include "passes/reductions/combine.h"
#include "passes/reductions/raise_atomics.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Region;
using ir::Value;

constexpr int kMaxDimensions = 3;
// A larger array is shared if a launch can prove that safe, as each thread's copy would cost too much.
constexpr int64_t kSmallScratchBytes = 4096;

bool isMarked(const Op& op) { return op.is(&attr::Loop::isMarked); }

// Programs for TornadoVM wrap sequential code in such a loop.
bool runsAtMostOnce(Op& loop) {
  Paths paths({{&loop}});
  Uniformity uniformity(loop.body());
  const std::optional<Linear> count = IntegerModel(paths, uniformity).iterationCount(loop, 0);
  return count && count->isConstant() && count->constant <= 1;
}

class Parallelizer {
 public:
  Parallelizer(ir::Module& module, AtomicWidths atomics)
      : module_(module), atomics_(atomics), privateArrays_(module.entry) {}

  Parallelization run() {
    if (module_.entry.mapping == ir::Mapping::UserGrid) {
      unmarkAll(module_.entry.body,
                "runs in order in every thread, because the kernel uses KernelContext. Use either the thread indices "
                "or @Parallel");
    }
    visit(module_.entry.body, nullptr);
    return std::move(result_);
  }

 private:
  // The parallel ops around a region.
  struct Nest {
    Op* innermost;
    int depth;
  };

  struct Plan {
    std::vector<ir::Memory*> scratch;
    std::vector<ir::Memory*> keyed;
    std::vector<ir::Memory*> totals;
    std::vector<Doubt> doubts;
    std::string obstacle;
    // It only folds into elements that its own iterations share, as a sum along a row does.
    std::vector<ir::Memory*> folded;
  };

  void warn(Op& loop, std::string_view what) {
    loop.get<attr::Loop>().isMarked = false;
    const std::string warning = fmt::format("the @Parallel loop at {} {}.", placeOf(loop), what);
    if (std::ranges::count(result_.warnings, warning) == 0) result_.warnings.push_back(warning);
  }

  void unmarkAll(const Region& region, std::string_view what) {
    ir::walk(region, [&](Op& op) {
      if (op.is(&attr::Loop::isMarked)) warn(op, what);
    });
  }

  Plan planFor(const IterationSpace& space) {
    Plan plan{.obstacle = space.obstacle()};
    if (!plan.obstacle.empty()) return plan;
    Op& loop = space.loop;
    Paths paths({{outermostLoop_}});
    Dependences dependences(loop, paths);
    const MemorySet& written = dependences.accesses.uniformity.written();
    for (ir::Memory& memory : module_.memories) {
      if (plan.obstacle.empty() && written.contains(&memory) && !privateArrays_.isMadeIn(memory, loop))
        planFor(memory, loop, dependences, plan);
    }
    return plan;
  }

  void planFor(ir::Memory& memory, Op& loop, Dependences& dependences, Plan& plan) {
    if (ir::contains(loop, [&](const Op& op) { return op.code == Opcode::Clear && op.memory == &memory; })) {
      plan.obstacle = "its iterations clear an array that they share";
      return;
    }
    if (memory.reduction && matchTotals(loop, memory)) {
      plan.totals.push_back(&memory);
      return;
    }
    const Dependence dependence = dependences.in(memory);
    if (dependence.kind == Dependence::Kind::None) return;
    const bool isEvident = dependence.kind == Dependence::Kind::Evident;
    const bool isSmall = int64_t{memory.length} * memory.element.bytes() <= kSmallScratchBytes;
    const bool movesOn = dependences.storesByIteration(memory);
    if ((isEvident || isSmall || !movesOn) && privateArrays_.isScratch(memory, loop, dependences.accesses.paths)) {
      plan.scratch.push_back(&memory);
      return;
    }
    const std::optional<Updates> updates = matchUpdates(loop, memory);
    // Without a key it is a plain sum, whose rounding only @Reduce gives up.
    const bool rounds =
        memory.element.isFloat() && updates && (updates->combine == Opcode::Add || updates->combine == Opcode::Mul);
    const bool hasKey = movesOn || ((memory.reduction || !rounds) && !memory.element.isNarrow());
    const bool hasAtomics = memory.element.isNarrow() ? atomics_.narrow : !memory.element.isWide() || atomics_.wide;
    const bool isKeyed = hasKey && hasAtomics && updates && updatesInAnyOrder(loop, memory);
    if (isKeyed && isEvident && !movesOn) plan.folded.push_back(&memory);
    if (!isEvident || (!isKeyed && dependence.restsOnData && memory.isGlobal())) {
      plan.doubts.push_back({&loop, &memory, isKeyed, dependences.isBeyondSolver(memory)});
    } else if (isKeyed) {
      plan.keyed.push_back(&memory);
    } else {
      plan.obstacle = dependence.describe();
    }
  }

  // Every thread of an inner loop repeats the code around it, so that code must leave no trace and not see the loop's.
  // If it has a `reduce`, the lowering of that takes care to run it once.
  bool canJoin(const Nest& nest, Op& loop, const Plan& plan) const {
    MemorySet written = writtenIn(loop.body());
    for (const ir::Memory* memory : plan.scratch) written.erase(memory);
    bool isAfter = false;
    const auto isRepeatable = [&](const auto& self, const Op* op) -> bool {
      if (op == &loop) return isAfter = true;
      if (op->is(&attr::Loop::isMarked) || (op->code == Opcode::Loop && ir::contains(*op, isMarked))) return false;
      if (op->code == Opcode::Reduce && op->memory->isGlobal() && !isComparison(combineOf(*op))) return true;
      // Its fault would come before those of the loop's later iterations.
      if (isAfter && op->code == Opcode::Check) return false;
      if (op->code == Opcode::Print || written.contains(op->memory)) return false;
      if (op->effect() == ir::Effect::Write && !privateArrays_.isMadeIn(*op->memory, *outermost_)) return false;
      return std::ranges::all_of(op->regions, [&](const Region& region) {
        return std::ranges::all_of(region.ops, [&](const Op* nested) { return self(self, nested); });
      });
    };
    return nest.depth < kMaxDimensions && plan.totals.empty() && isRepeatable(isRepeatable, outermost_);
  }

  // Nothing is taken on trust of a loop that has no annotation.
  bool addsThreadsSafely(const Nest& nest, Op& loop, const Plan& plan) const {
    return plan.obstacle.empty() && plan.scratch.empty() && plan.keyed.empty() && plan.doubts.empty() &&
           canJoin(nest, loop, plan);
  }

  void visit(Region& region, const Nest* nest) {
    for (size_t i = 0; i < region.ops.size(); i++) {
      Op& op = *region.ops[i];
      if (outermostLoop_ == nullptr && op.code == Opcode::Loop) outermostLoop_ = &op;
      if (!op.is(&attr::Loop::isMarked) || !tryToConvert(region, i, nest)) {
        for (Region& nested : op.regions) visit(nested, nest);
      }
      if (outermostLoop_ == &op) outermostLoop_ = nullptr;
    }
  }

  // On success, `position` moves to the last op that stands for the loop.
  bool tryToConvert(Region& region, size_t& position, const Nest* nest) {
    Op& loop = *region.ops[position];
    const IterationSpace space(loop);
    const Plan plan = planFor(space);
    if (&loop == unannotated_ && !addsThreadsSafely(*nest, loop, plan)) {
      loop.get<attr::Loop>().isMarked = false;
      return false;
    }
    if (!plan.obstacle.empty()) {
      loop.get<attr::Loop>().isMarked = false;
      if (!runsAtMostOnce(loop)) warn(loop, "runs in order, because " + plan.obstacle);
      return false;
    }
    if (nest != nullptr && !plan.folded.empty()) {
      // The schedules for rows do that better than threads that all update one element.
      loop.get<attr::Loop>().isMarked = false;
      for (const ir::Memory* memory : plan.folded) allowReorderingInto(*memory, loop);
      return false;
    }
    if (nest != nullptr && !canJoin(*nest, loop, plan)) {
      // A launch has no more dimensions, but the scheduler can fold a further loop into them.
      loop.get<attr::Loop>().isMarked = false;
      if (nest->depth < kMaxDimensions)
        warn(loop, "adds no threads to the loop around it, because it is not that loop's only work");
      return false;
    }
    const std::vector<Op*> replacement = convert(space, plan);
    // Before any update becomes an atomic that has to stay as it is written.
    if (nest == nullptr) raiseAtomics({{&loop}});
    for (ir::Memory* memory : plan.totals) reduceTotals(module_, loop, *memory);
    for (ir::Memory* memory : plan.keyed) reduceByKey(module_, loop, *memory);
    result_.doubts.insert(result_.doubts.end(), plan.doubts.begin(), plan.doubts.end());
    region.ops.erase(region.ops.begin() + position);
    if (replacement.back()->isTerminator()) region.ops.resize(position);
    region.ops.insert(region.ops.begin() + position, replacement.begin(), replacement.end());
    position += replacement.size() - 1;
    substitute(region.ops, std::exchange(results_, {}));

    hasDoubts_ = (nest != nullptr && hasDoubts_) || !plan.doubts.empty();
    unannotated_ = hasDoubts_ ? nullptr : findReducingInnerLoop(loop);
    if (unannotated_ != nullptr) unannotated_->get<attr::Loop>().isMarked = true;
    if (nest == nullptr) outermost_ = &loop;
    const Nest inner{&loop, nest != nullptr ? nest->depth + 1 : 1};
    visit(loop.body(), &inner);
    if (nest != nullptr) nest->innermost->get<attr::Parallel>().axis = loop.get<attr::Parallel>().axis + 1;
    return true;
  }

  // Makes the loop a `parallel` op in place, and gives the ops that replace it.
  std::vector<Op*> convert(const IterationSpace& space, const Plan& plan) {
    Op& loop = space.loop;
    Region outside;
    ir::Builder b(module_, outside, loop.location);
    Value* count = space.count(b);
    Value* iterations = b.apply(Opcode::Max, {count, b.i32(0)});
    outside.ops.push_back(&loop);
    Op* exitTest = space.info.exitTest();
    leaveAfter(b, space, *ir::guardedJump(*exitTest), iterations);

    Region start;
    ir::Builder first(module_, start, loop.location);
    Value* number = module_.newValue(ir::kI32, Value::Kind::Argument, &loop);
    const ValueMap counters = space.argumentsAt(first, number);
    if (number->name.empty()) number->name = "iteration";
    for (ir::Memory* memory : plan.scratch) privateArrays_.privatize(*memory, loop, first);
    std::vector<Op*>& body = loop.body().ops;
    std::erase(body, exitTest);
    substitute(body, counters);
    body.insert(body.begin(), start.ops.begin(), start.ops.end());
    for (Op* jump : space.info.continues()) jump->operands.clear();
    loop.become(Opcode::Parallel);
    loop.operands = {count};
    loop.results.clear();
    loop.body().arguments = {number};
    return outside.ops;
  }

  // Does what the loop's own exit did, with the counters at their final values.
  void leaveAfter(ir::Builder& b, const IterationSpace& space, Op& exit, Value* iterations) {
    Op& loop = space.loop;
    if (!exit.operands.empty()) {
      const ValueSet inside = definedIn({{&loop}});
      ValueMap finals = space.argumentsAt(b, iterations);
      for (Value*& operand : exit.operands) operand = recompute(b, operand, inside, finals);
    }
    if (exit.target != &loop) b.region->ops.push_back(&exit);
    for (size_t i = 0; exit.target == &loop && i < loop.results.size(); i++)
      results_[loop.results[i]] = exit.operands[i];
  }

  ir::Module& module_;
  AtomicWidths atomics_;
  PrivateArrays privateArrays_;
  const Op* outermost_ = nullptr;  // of the parallel ops around the loop in hand
  Op* outermostLoop_ = nullptr;    // of any kind, where its analysis starts
  Op* unannotated_ = nullptr;      // a loop that is marked only on trial
  bool hasDoubts_ = false;         // in the nest so far
  ValueMap results_;               // of the loop being converted
  Parallelization result_;
};

}  // namespace

Parallelization parallelize(ir::Module& module, AtomicWidths atomics) { return Parallelizer(module, atomics).run(); }

}  // namespace tornado::passes
