#include "passes/specialize/check_ahead.h"

#include <algorithm>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/bounds.h"
#include "passes/parallelize/twin_launches.h"
#include "passes/rewriting/clone.h"
#include "passes/simplify/dead_code.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// In accesses and checks. A launch costs about as much as the first.
constexpr double kLeastWork = 1 << 15;
constexpr double kLeastSaving = 8;
constexpr double kGuessedIterations = 32;

bool eraseIf(ir::Region& region, const auto& test) {
  bool changed = std::erase_if(region.ops, test) > 0;
  for (Op* op : region.ops) {
    for (ir::Region& nested : op->regions) changed |= eraseIf(nested, test);
  }
  return changed;
}

bool hasOp(const ir::Function& kernel, const auto& test) {
  return std::ranges::any_of(kernel.body.ops, [&](const Op* op) { return ir::contains(*op, test); });
}

// Leaves the checks and what decides them. Returns false if that needs something that the kernel writes.
bool keepOnlyChecks(ir::Module& module, ir::Function& kernel) {
  const MemorySet written = writtenIn(kernel.body);
  ir::walk(kernel.body, [](Op& op) {
    if (op.effect() != ir::Effect::Write || op.results.empty()) return;
    op.become(Load);
    op.operands.resize(1);
  });
  eraseIf(kernel.body, [](const Op* op) { return op->effect() == ir::Effect::Write; });
  const auto isIdle = [](Op* op) {
    return !op->regions.empty() && op->results.empty() && !containsOp(*op, Check) && escapesFrom(*op).empty();
  };
  do {
    removeDeadCode(module, kernel);
  } while (eraseIf(kernel.body, isIdle));
  return !hasOp(kernel, [&](const Op& op) { return written.contains(op.memory); });
}

// In front of a loop, where all is known that does not change in it.
class BeforeLoop final : public Vantage {
 public:
  BeforeLoop(Builder& builder, Op& loop) : Vantage(builder.module), builder_(builder), inside_(definedIn({{&loop}})) {}

  Value* find(Value* value) override {
    if (!inside_.contains(value)) return value;
    if (const auto found = copies_.find(value); found != copies_.end()) return found->second;
    return value->kind == Value::Kind::Result && value->op->isPure() ? copy(*value->op) : nullptr;
  }
  Value* apply(ir::Opcode code, std::vector<Value*> operands) override {
    return builder_.apply(code, std::move(operands));
  }
  Value* convert(Value* value, ir::Type type) override { return builder_.convert(value, type); }
  bool doubts(const Value* condition) override { return condition->is(0); }

  // Null if an operand changes in the loop.
  Value* copy(const Op& op) {
    std::vector<Value*> operands;
    for (Value* operand : op.operands) {
      if (operands.emplace_back(find(operand)) == nullptr) return copies_[op.result()] = nullptr;
    }
    Op* twin = copyHead(module, op);
    twin->operands = std::move(operands);
    twin->forgetGuardedFacts();
    builder_.region->ops.push_back(twin);
    return copies_[op.result()] = module.addResult(*twin, op.result()->type, op.result()->name);
  }

 private:
  Builder& builder_;
  ValueSet inside_;
  ValueMap copies_;
};

class Checker {
 public:
  explicit Checker(Version& version)
      : kernel(cloneKernel(version.module, version.kernel)), extent(version.extent), version_(version) {
    for (size_t i = 0; i < kernel.parameters.size(); i++)
      onHost_[kernel.parameters[i]] = version.onHost(version.kernel.parameters[i]);
  }

  // Puts a test of the whole range in front of each outermost loop that can have one.
  void skipLoops(ir::Region& region) {
    for (Op*& op : region.ops) {
      if (Op* skipping = ir::repeats(*op) ? withRangeTest(*op) : nullptr) {
        if (op->code == Parallel) dropAxes(op->get<attr::Parallel>().axis + 1);
        skipped_.insert(std::exchange(op, skipping));
        continue;
      }
      for (ir::Region& nested : op->regions) skipLoops(nested);
    }
  }

  // The accesses and checks that one run of the region is expected to make.
  double workIn(const ir::Region& region) {
    double work = 0;
    for (const Op* op : region.ops) {
      if (op->memory != nullptr || op->code == Check || skipped_.contains(op)) work++;
      if (skipped_.contains(op)) continue;
      for (const ir::Region& nested : op->regions) work += workIn(nested) * (ir::repeats(*op) ? iterationsOf(*op) : 1);
    }
    return work;
  }

  ir::Function kernel;
  std::array<Value*, 3> extent;

 private:
  double iterationsOf(const Op& loop) {
    const auto expected = [&](Value* value) {
      const Value* onHost = version_.onHost(value, onHost_);
      return onHost != nullptr ? version_.expected(onHost) : std::nullopt;
    };
    const auto counted = loop.code == Loop ? ir::matchCountedLoop(loop, ir::LoopInfo(loop)) : std::nullopt;
    if (loop.code != Parallel && !counted) return kGuessedIterations;
    const auto start = counted ? expected(counted->start) : 0;
    const auto end = expected(counted ? counted->bound : loop.operands[0]);
    return start && end ? std::abs(static_cast<double>(*end) - static_cast<double>(*start)) : kGuessedIterations;
  }

  // A block that runs the loop only if some check in it may fail. Null if the data decides one anew in each iteration.
  Op* withRangeTest(Op& loop) {
    const auto counted = loop.code == Loop ? ir::matchCountedLoop(loop, ir::LoopInfo(loop)) : std::nullopt;
    if ((loop.code != Parallel && !counted) || !loop.results.empty() || !escapesFrom(loop).empty()) return nullptr;
    Op* done = version_.module.newOp(Block, {}, loop.location);
    Builder outer(version_.module, done->body(), loop.location);
    Value* starts = counted ? outer.apply(counted->comparison, {counted->start, counted->bound})
                            : outer.apply(Gt, {loop.operands[0], outer.i32(0)});
    outer.inside(outer.guard(outer.negate(starts))).breakTo(done);
    Op* test = outer.append(Block);
    Builder b = outer.inside(test);

    // The first iteration makes these if the checks before them pass, so they may be made here.
    std::unordered_set<const Op*> certainLoads;
    for (Op* op : loop.body().ops) {
      if ((!counted || op != counted->exitTest) && !escapesFrom(*op).empty()) break;
      if (op->code == Load && op->results.size() == 1) certainLoads.insert(op);
    }
    BeforeLoop before(b, loop);
    BoundsAnalysis bounds(version_, &before);
    bool isTested = true;
    bounds.walk(loop.body(), &loop, [&](Op& op) {
      if (certainLoads.contains(&op)) before.copy(op);
      if (op.code != Check || !isTested) return true;
      Value* passes = bounds.guarantee(op.operands[0]);
      isTested = passes != nullptr && !passes->is(0);
      if (isTested) b.inside(b.guard(b.negate(passes))).breakTo(test);
      return true;
    });
    if (!isTested) return nullptr;
    b.breakTo(done);
    outer.region->ops.push_back(&loop);
    outer.breakTo(done);
    return done;
  }

  // The innermost parallel loops no longer have threads of their own.
  void dropAxes(int lost) {
    for (Op* parallel : nestOf(kernel)) {
      int32_t& axis = parallel->get<attr::Parallel>().axis;
      if (axis < lost) {
        runInOrder(version_.module, *parallel);
      } else {
        axis -= lost;
      }
    }
    kernel.dimensions -= lost;
    for (int axis = 0; axis < 3; axis++)
      extent[axis] = axis < kernel.dimensions ? extent[axis + lost] : version_.i32(1);
  }

  Version& version_;
  ValueMap onHost_;
  std::unordered_set<const Op*> skipped_;
};

}  // namespace

bool checkAhead(Version& version) {
  ir::Function& kernel = version.kernel;
  const auto isCheck = [](const Op& op) { return op.code == Check; };
  // What is printed before a fault has to be printed.
  const auto isObstacle = [&](const Op& op) {
    return op.effect() == ir::Effect::Sync || op.code == Unreachable || op.code == Return ||
           (op.memory != nullptr && op.memory == version.module.printLog);
  };
  const auto hasObstacle = [&](const Op* op) { return !op->isTerminator() && ir::contains(*op, isObstacle); };
  if (kernel.mapping != ir::Mapping::Loops || kernel.dimensions == 0 || !hasOp(kernel, isCheck) ||
      std::ranges::any_of(kernel.body.ops, hasObstacle)) {
    return false;
  }
  Checker checker(version);
  const double work = checker.workIn(checker.kernel.body);
  if (work < kLeastWork || !keepOnlyChecks(version.module, checker.kernel)) return false;
  checker.skipLoops(checker.kernel.body);
  if (checker.workIn(checker.kernel.body) * kLeastSaving > work) return false;

  version.launchFirst(std::move(checker.kernel), checker.extent);
  eraseIf(kernel.body, [&](const Op* op) { return isCheck(*op); });
  remark("checks in a launch of their own");
  return true;
}

}  // namespace tornado::passes
