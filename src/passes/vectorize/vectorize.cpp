#include "passes/vectorize/vectorize.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "passes/rewriting/rewrite.h"
#include "passes/vectorize/halves.h"
#include "passes/vectorize/inner_lanes.h"
#include "passes/vectorize/inner_loops.h"
#include "passes/vectorize/interior.h"
#include "passes/vectorize/later_groups.h"
#include "passes/vectorize/masks.h"
#include "passes/vectorize/neighbours.h"
#include "passes/vectorize/pairs.h"
#include "passes/vectorize/phases.h"
#include "passes/vectorize/quotients.h"
#include "passes/vectorize/row_maps.h"
#include "passes/vectorize/row_staging.h"
#include "passes/vectorize/thread_loops.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

// Longer code is compiled only once, under a mask: it gains less from a copy for whole vectors, and compiles slowly.
constexpr int kMostCopiedOps = 300;
constexpr int kMostUnrolledOps = 200;
constexpr int kMostUnrolledOpsInAll = 3000;

using AccessCounts = std::unordered_map<const Memory*, int>;

AccessCounts privateAccesses(const Region& region) {
  AccessCounts counts;
  walk(region, [&](const Op& op) {
    if (op.memory && op.memory->space == Space::Private) ++counts[op.memory];
  });
  return counts;
}

// Whether running an iteration twice is as good as running it once.
bool mayRepeat(const Region& code) {
  const MemorySet written = writtenIn(code);
  bool repeats = true;
  walk(code, [&](const Op& op) {
    const bool isShared = op.memory && op.memory->space != Space::Private;
    repeats &= op.effect() != Effect::Fault && op.effect() != Effect::Sync &&
               !(isShared && op.code != Opcode::Store && written.contains(op.memory));
  });
  return repeats;
}

class KernelVectorizer {
 public:
  KernelVectorizer(Module& module, Function& kernel, const VectorOptions& options)
      : module_(module),
        kernel_(kernel),
        options_(options),
        accesses_(privateAccesses(kernel.body)),
        hasInnerLanes_(hasInnerLanes(kernel)) {}

  Vectorized run() {
    if (!synchronizes(kernel_)) {
      visit(kernel_.body);
      return {hasInnerLanes_ ? 1 : mostLanes_, gathersAcrossRows_};
    }
    Version whole{std::exchange(kernel_.body, {})};
    if (mayUseLanes(whole.code, options_)) prepare(whole);
    Builder b(module_, kernel_.body);
    emitLanes(b, whole.code, whole.divergence, whole.width, {});
    b.append(Opcode::Return);
    visit(kernel_.body);
    return {whole.width.lanes()};
  }

 private:
  // The program of one lane, and how to run it.
  struct Version {
    Region code;
    Divergence divergence = {};
    Width width = {};
  };

  // Finds the `parallel` ops. The code around them is scalar, or has been vectorised.
  void visit(Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      Builder b(module_, region, op->location);
      if (op->code == Opcode::Parallel) {
        shareAmongLanes(b, *op);
      } else if (op->code == Opcode::Require) {
        Builder failed = b.inside(b.guard(b.negate(op->operands[0])));
        failed.append(Opcode::Report, {op->operands.begin() + 1, op->operands.end()})->attributes = op->attributes;
        failed.append(Opcode::Return);
      } else {
        region.ops.push_back(op);
        for (Region& nested : op->regions) visit(nested);
      }
    }
  }

  // Lanes have their own copies of the private arrays that they write, which nothing outside could see.
  bool writesOuterArray(const Region& code) const {
    const MemorySet written = writtenIn(code);
    return std::ranges::any_of(privateAccesses(code), [&](const auto& entry) {
      return written.contains(entry.first) && entry.second != accesses_.at(entry.first);
    });
  }

  void prepare(Version& version) {
    Region& code = version.code;
    hoistInvariantLoads(module_, code);
    version.divergence = Divergence(code);
    int mostLanes = splitAtQuotients(module_, code, version.divergence);
    for (const auto& improve : {mapAlongRows, stageWholeStrips, stageRows, peelWholeIterations}) {
      if (improve(module_, code, version.divergence)) version.divergence = Divergence(code);
    }
    // Now also in whole iterations.
    mostLanes = std::min(mostLanes, splitAtQuotients(module_, code, version.divergence));
    version.width = chooseWidth(code, kernel_, version.divergence, options_);
    if (kernel_.mapping == Mapping::FixedGroups) mostLanes = std::min(mostLanes, kernel_.groupSize);
    version.width.limitTo(mostLanes);
    if (joinNeighbours(module_, code, version.divergence)) version.divergence = Divergence(code);
    const bool takesPasses = kernel_.mapping == Mapping::UserGrid && kernel_.groupWidth != version.width.lanes();
    if (takesPasses && prefetchForLaterGroups(module_, code, version.divergence)) version.divergence = Divergence(code);
    gathersAcrossRows_ |= !hasInnerLanes_ && gathersAcrossRows(code, version.divergence);
    shortenLifetimes(code);
    pairAngles(code, version.divergence);
    mostLanes_ = std::max(mostLanes_, version.width.lanes());
    remark("vectors");
  }

  struct Progress {
    Value* at;
    Value* begin;
    Value* end;
  };

  // If more than `fewest` iterations are left, goes back so far that a whole vector ends with the interior.
  static void overlapLastVector(Builder& b, Op& steps, Progress loop, const Interior& interior, int lanes, int fewest) {
    Value* last = b.sub(interior.end, b.i32(lanes));
    // An edge needs a pass under a mask anyway.
    Value* free = b.select(b.apply(Opcode::Lt, {interior.end, loop.end}), b.i32(lanes), b.i32(fewest));
    Value* goesBack = b.apply(Opcode::Gt, {b.sub(loop.end, loop.at), free});
    for (Value* holds : {b.apply(Opcode::Gt, {loop.at, last}), b.apply(Opcode::Lt, {loop.at, interior.end}),
                         b.apply(Opcode::Ge, {last, b.apply(Opcode::Max, {loop.begin, interior.begin})})}) {
      goesBack = b.apply(Opcode::And, {goesBack, holds});
    }
    b.inside(b.guard(goesBack)).continueTo(&steps, {last});
  }

  // Whole vectors of the interior need no mask. The general version takes one step wherever there is none.
  void shareAmongLanes(Builder& b, Op& parallel) {
    Value* index = parallel.body().arguments[0];
    Value* end = parallel.operands[0];
    Value* first = module_.newValue(kI32, Value::Kind::Parameter);
    const auto inLanes = [&](const Region& body) {
      Version version;
      Builder start(module_, version.code, parallel.location);
      substitute(body.ops, {{index, start.add(first, start.threadIndex(Opcode::LaneId, 0))}});
      version.code.ops.insert(version.code.ops.end(), body.ops.begin(), body.ops.end());
      return version;
    };
    // In a group, the threads before a faulted one may have a later phase to run.
    const bool returns = kernel_.mapping == Mapping::Loops;

    const bool isWholeWarp = containsOp(parallel, Opcode::WarpRead);
    // Gives the index at which it stops.
    const auto runWholeVectors = [&](Builder& out, const Version& version, Value* from, Value* limit) {
      const int lanes = version.width.lanes();
      LoopBody run = beginCountedLoop(out, from, limit);
      run.counter->name = index->name;
      jumpsTo(*run.loop, Opcode::Break)[0]->operands = {run.counter};
      emitLanes(run.builder, version.code, version.divergence, version.width,
                {first, run.counter, nullptr, returns, isWholeWarp});
      endCountedLoop(run, b.i32(lanes));
      run.loop->body().terminator()->operands[0]->op->markSafe();
      // LLVM then keeps in registers what one step of a tree hands to the next.
      const int64_t copies = from->is(0) && limit->isConstant() ? limit->bits / lanes : 0;
      const int64_t ops = copies * opCount(version.code);
      if (ops <= std::min(kMostUnrolledOps, unrollingBudget_)) {
        run.loop->get<attr::Loop>().unroll = static_cast<int32_t>(copies);
        unrollingBudget_ -= static_cast<int>(ops);
      } else if (ops <= kMostUnrolledOps) {
        run.loop->get<attr::Loop>().unroll = 1;
      }
      return module_.addResult(*run.loop, kI32);
    };
    Value* begin = parallel.is(&attr::Parallel::isInner) ? b.i32(0) : rangeBeginOf(b, kernel_, 0);
    if (isWholeWarp || (begin->is(0) && end->isConstant() && end->bits < kFewestLanes)) {
      Version only = inLanes(parallel.body());
      if (isWholeWarp) {
        prepare(only);
        only.width.registers = kWarpSize / only.width.registerLanes;
        mostLanes_ = kWarpSize;
      }
      return visit(runWholeVectors(b, only, begin, end)->op->body());
    }

    hoistDivisions(b, parallel);
    if (kernel_.mapping == Mapping::Loops) hoistCommonLoads(b, parallel, b.apply(Opcode::Lt, {begin, end}));
    const bool isShort = opCount(parallel.body()) <= kMostCopiedOps;
    const Interior interior = isShort ? findInterior(b, parallel.body(), index, end) : Interior{};
    Version general = inLanes(parallel.body());
    const bool hasLanes = !end->is(1) && !writesOuterArray(general.code) && mayUseLanes(general.code, options_);
    if (hasLanes) {
      prepare(general);
    } else {
      peelUncheckedIterations(module_, general.code);
    }

    std::optional<Version> fast;
    bool repeats = false;
    if (isShort && hasLanes) {
      prepare(fast.emplace(inLanes(interior.code)));
      unrollShortInnerLoops(fast->code);
      repeats = mayRepeat(fast->code);
      if (end->isConstant()) fast->width.limitTo(static_cast<int>(end->bits));
      if (!interior.isGuess) general.width.registers = 1;
    }
    if (fast && begin->is(0) && interior.isAllOf(end) && end->bits % fast->width.lanes() == 0) {
      return visit(runWholeVectors(b, *fast, begin, end)->op->body());
    }
    Op* steps = b.append(Opcode::Loop, {begin});
    Builder step = b.inside(steps);
    Value* at = module_.addArgument(*steps, kI32, index->name);
    if (fast) {
      Value* stop = interior.end;
      for (Value* hole : interior.holes)
        stop = step.select(step.apply(Opcode::Ge, {hole, at}), step.apply(Opcode::Min, {stop, hole}), stop);
      Value* limit = step.sub(stop, b.i32(fast->width.lanes() - 1));
      at = runWholeVectors(step, *fast, at, step.select(step.apply(Opcode::Ge, {at, interior.begin}), limit, at));
      if (kernel_.mapping == Mapping::Loops && interior.holes.empty() && repeats) {
        const bool savesPass = fast->width.registers == 1 || masksAreSlow(fast->code, fast->divergence, options_);
        overlapLastVector(step, *steps, {at, begin, end}, interior, fast->width.lanes(),
                          savesPass ? 0 : general.width.lanes());
      }
    }
    step.inside(step.guard(step.apply(Opcode::Ge, {at, end}))).breakTo(steps);
    Value* left = hasLanes ? step.apply(Opcode::Min, {step.sub(end, at), b.i32(general.width.lanes())}) : b.i32(1);
    emitLanes(step, general.code, general.divergence, general.width, {first, at, left, returns});
    step.continueTo(steps, {step.add(at, left)});
    visit(steps->body());
  }

  Module& module_;
  Function& kernel_;
  const VectorOptions& options_;
  AccessCounts accesses_;
  bool hasInnerLanes_;
  int mostLanes_ = 1;
  int unrollingBudget_ = kMostUnrolledOpsInAll;
  bool gathersAcrossRows_ = false;
};

void removeUnused(Region& region, ValueSet& used) {
  std::vector<Op*> kept;
  for (auto op = region.ops.rbegin(); op != region.ops.rend(); ++op) {
    const bool isUsed = std::ranges::any_of((*op)->results, [&](const Value* result) { return used.contains(result); });
    if (((*op)->isPure() || (*op)->effect() == Effect::Read) && !isUsed) continue;
    for (Region& nested : (*op)->regions) removeUnused(nested, used);
    used.insert((*op)->operands.begin(), (*op)->operands.end());
    kept.push_back(*op);
  }
  region.ops.assign(kept.rbegin(), kept.rend());
}

}  // namespace

Vectorized vectorize(Module& module, Function& kernel, const VectorOptions& options) {
  carryHalvesAsFloats(module, kernel);
  if (kernel.mapping != Mapping::Loops) splitIntoPhases(module, kernel);
  shareArraysAmongLanes(module, kernel);
  buildThreadLoops(module, kernel);
  const Vectorized result = KernelVectorizer(module, kernel, options).run();
  ValueSet used;
  removeUnused(kernel.body, used);
  return result;
}

}  // namespace tornado::passes
