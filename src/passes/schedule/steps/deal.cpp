#include "passes/schedule/steps/deal.h"

#include <algorithm>

#include "passes/analysis/accumulators.h"
#include "passes/analysis/multiples.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"
#include "passes/schedule/steps/surplus_iterations.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Values = std::vector<Value*>;
using enum ir::Opcode;

// Iterations that are either all there or all past the end.
struct Batch {
  Value* exists;
  std::vector<Cloner> copies;
};

class Dealer {
 public:
  Dealer(LoopNest& nest, Op& loop, int members, int width, int runs)
      : nest_(nest), loop_(loop), members_(members), width_(width), runs_(runs), indices_(indicesIn(loop)) {
    const bool hasScratch = !scratchOf(nest, loop).empty() || containsOp(loop, Clear);
    MemorySet written;
    for (Op* op : workOf(loop)) {
      const Values used = freeValues({{op}});
      const bool usesCarried = std::ranges::find_first_of(used, ir::carriedBy(loop)) != used.end();
      if (op->code == Load && op->memory->isGlobal() && indices_.contains(op->operands[0]) &&
          !written.contains(op->memory)) {
        loads_.push_back(op);
      } else if (!op->isPure() || !indices_.contains(op->result())) {
        (hasScratch || usesCarried || !inTurn_.empty() ? inTurn_ : sideBySide_).push_back(op);
      }
      walkFrom(*op, [&](const Op& part) {
        if (part.effect() == ir::Effect::Write) written.insert(part.memory);
      });
    }
  }

  void run(const std::string& name) {
    ir::Region made;
    Builder b(nest_.module, made, loop_.location);
    Value* end = ir::endOf(loop_);
    ForLoop members(b, name, b.i32(0), b.i32(members_), ir::initialValuesOf(loop_), kParallel);
    Builder& each = members.body;
    Value* own = times(each, members.counter, width_);
    if (mostIterationsOf(loop_).value_or(INT32_MAX) <= span()) {
      members.end(appendRound(each, own, members.carried, [&](int offset) {
        const int lastMember = (members_ - 1) * width_;
        if (end->isConstant() && (offset + lastMember < end->bits || offset >= end->bits))
          return b.boolean(offset < end->bits);
        return each.apply(Lt, {plus(each, own, offset), end});
      }));
    } else {
      const bool isWhole = endsAtMultipleOf(span());
      Value* count = isWhole ? end : plus(each, each.apply(Max, {end, b.i32(0)}), -1);
      count = plus(each, each.apply(Div, {count, b.i32(span())}), isWhole ? 0 : 1);
      ForLoop rounds(each, nameOf(loop_), b.i32(0), count, members.carried, {.isIndependent = true, .unroll = 1});
      Value* first = plus(rounds.body, times(rounds.body, rounds.counter, span()), own);
      Value* left = rounds.body.sub(rounds.body.apply(Max, {end, b.i32(0)}), first);
      members.end(rounds.end(appendRound(rounds.body, first, rounds.carried, [&](int offset) {
        return isWhole ? b.boolean(true) : rounds.body.apply(Gt, {left, b.i32(offset)});
      })));
    }
    nest_.replace(loop_, made.ops, members.op->results);
  }

 private:
  int span() const { return members_ * width_ * runs_; }

  bool endsAtMultipleOf(int number) const {
    return (number & (number - 1)) == 0 && Multiples(nest_.version).prove(ir::endOf(loop_), number);
  }

  std::vector<Batch> formBatches(Builder& b, Value* first, const std::function<Value*(int)>& existsAt) const {
    const bool hasWholeRuns = width_ == 1 || endsAtMultipleOf(width_);
    std::vector<Batch> batches;
    Value* exists = nullptr;
    for (int copy = 0; copy < width_ * runs_; copy++) {
      const int offset = (copy / width_ * width_ * members_) + (copy % width_);
      if (copy % width_ == 0 || !hasWholeRuns) exists = existsAt(offset);
      if (exists->is(0)) continue;
      if (batches.empty() || batches.back().exists != exists) batches.push_back({exists});
      batches.back().copies.push_back({b.module, {{ir::counterOf(loop_), plus(b, first, offset)}}});
    }
    return batches;
  }

  // The copy's own map must not get the indices, as they are made again under each guard.
  Cloner withIndices(Builder& b, const Cloner& copy, const Values& used) const {
    Cloner cloner = copy;
    for (Value* value : used) reload(b, value, indices_, cloner.values);
    return cloner;
  }

  void appendLoads(Builder& outside, Batch& batch) const {
    if (loads_.empty()) return;
    const Values used = freeValues(loads_);
    const Values loaded = appendOrZeros(outside, batch.exists, [&](Builder& b) {
      Values results;
      for (const Cloner& copy : batch.copies) {
        Cloner cloner = withIndices(b, copy, used);
        for (const Op* load : loads_)
          std::ranges::copy(b.region->ops.emplace_back(cloner.copy(*load))->results, std::back_inserter(results));
      }
      return results;
    });
    auto next = loaded.begin();
    for (Cloner& copy : batch.copies) {
      for (const Op* load : loads_) {
        for (const Value* result : load->results) copy.values[result] = *next++;
      }
    }
  }

  Values appendRest(Builder& b, const Batch& batch, Values carried) const {
    Values used = freeValues(sideBySide_);
    std::ranges::copy(freeValues(inTurn_), std::back_inserter(used));
    std::vector<Cloner> cloners;
    for (const Cloner& copy : batch.copies) cloners.push_back(withIndices(b, copy, used));
    for (const Op* op : sideBySide_) {
      for (Cloner& cloner : cloners) b.region->ops.push_back(cloner.copy(*op));
    }
    for (Cloner& cloner : cloners) {
      for (size_t i = 0; i < carried.size(); i++) cloner.values[ir::carriedBy(loop_)[i]] = carried[i];
      cloner.append(*b.region, inTurn_);
      for (size_t i = 0; i < carried.size(); i++) carried[i] = lookUp(cloner.values, nextValuesOf(loop_)[i]);
    }
    return carried;
  }

  Values appendRound(Builder& b, Value* first, Values carried, const std::function<Value*(int)>& existsAt) const {
    std::vector<Batch> batches = formBatches(b, first, existsAt);
    for (Batch& batch : batches) appendLoads(b, batch);
    for (const Batch& batch : batches) {
      if (batch.exists->is(1)) {
        carried = appendRest(b, batch, carried);
        continue;
      }
      Guarded guarded(b, batch.exists);
      carried = guarded.end(appendRest(guarded.body, batch, carried), carried);
    }
    return carried;
  }

  LoopNest& nest_;
  Op& loop_;
  int members_;
  int width_;
  int runs_;
  const ValueSet indices_;
  // The rest of the work, in the order in which it is done.
  std::vector<Op*> loads_;
  std::vector<Op*> sideBySide_;
  std::vector<Op*> inTurn_;
};

}  // namespace

void deal(LoopNest& nest, const Arguments& arguments) {
  constexpr int kMostMembers = 1024;
  constexpr int kWidest = 16;
  constexpr int kMostRuns = 128;
  constexpr int kMostWeight = 20'000;
  constexpr size_t kMostCarried = 16;
  Op& loop = arguments.loop(0);
  const int width = arguments.number(3, 1, kWidest);
  const int runs = arguments.number(4, 1, kMostRuns);
  requireSequential(nest, loop);
  require(ir::beginOf(loop)->is(0), "the loop does not count from 0");
  require(loop.is(&attr::For::isIndependent), "its iterations meet in memory");
  require(loop.results.size() <= kMostCarried && onlyAccumulates(loop, nest.allows.reassociate),
          "the order of what it carries would show");
  require(width * runs * weightOf(workOf(loop)) <= kMostWeight, "the code would be too long");
  forgetFactsOfSums(loop);
  Dealer(nest, loop, arguments.number(2, 1, kMostMembers), width, runs).run(arguments.newName(1));
}

}  // namespace tornado::passes::steps
