#include "passes/schedule/steps/deal.h"

#include <algorithm>

#include "passes/analysis/accumulators.h"
#include "passes/analysis/multiples.h"
#include "passes/analysis/subscripts.h"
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

constexpr int kLongestStride = 64;

// Iterations that are either all there or all past the end.
struct Batch {
  Value* exists;
  std::vector<int> copies;
};

// A member's iterations that are done side by side.
struct Round {
  Value* first;
  std::function<Value*(Builder&, int)> existsAt;  // by the distance from the first
  Value* isWhole;                                 // where this holds, none needs to be tested
};

class Dealer {
 public:
  Dealer(LoopNest& nest, Op& loop, int members, int width, int runs)
      : nest_(nest), loop_(loop), members_(members), width_(width), runs_(runs), indices_(indicesIn(loop)) {
    const bool hasScratch = !scratchOf(nest, loop).empty() || containsOp(loop, Clear);
    MemorySet written;
    Subscripts subscripts;
    const Variance variance(workOf(loop), {ir::counterOf(loop)});
    for (Op* op : workOf(loop)) {
      if ((op->code == Load || op->code == Store) && indices_.contains(op->operands[0])) {
        const auto stride = subscripts.stride(op->operands[0], ir::counterOf(loop), 1, variance);
        if (stride && stride->isConstant() && std::abs(int64_t{stride->offset()}) <= kLongestStride)
          strides_[op->operands[0]] = stride->offset();
      }
      const Values used = freeValues({{op}});
      const bool usesCarried = std::ranges::find_first_of(used, ir::carriedBy(loop)) != used.end();
      if (op->code == Load && op->results.size() == 1 && op->memory->isGlobal() && indices_.contains(op->operands[0]) &&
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
    const std::optional<int> most = mostIterationsOf(loop_);
    if (most && *most <= span()) {
      const std::optional<int> least = assumeLeast(*most);
      const auto existsAt = [&](Builder& at, int offset) {
        if (offset >= *most || offset + ((members_ - 1) * width_) < least) return b.boolean(offset < *most);
        return at.apply(Lt, {plus(at, own, offset), end});
      };
      const bool isOftenWhole = !least && *most == span();
      members.end(appendRound(each,
                              {own, existsAt, isOftenWhole ? each.apply(Ge, {end, b.i32(*most)}) : b.boolean(false)},
                              members.carried));
    } else {
      const bool isWhole = endsAtMultipleOf(span());
      Value* length = isWhole ? end : each.apply(Max, {end, b.i32(0)});
      Value* count =
          plus(each, each.apply(Div, {plus(each, length, isWhole ? 0 : -1), b.i32(span())}), isWhole ? 0 : 1);
      ForLoop rounds(each, nameOf(loop_), b.i32(0), count, members.carried, {.isIndependent = true, .unroll = 1});
      Value* done = times(rounds.body, rounds.counter, span());
      Value* left = rounds.body.sub(length, done);
      const auto existsAt = [&](Builder& at, int offset) { return at.apply(Lt, {plus(at, own, offset), left}); };
      const Round round{plus(rounds.body, done, own), existsAt,
                        isWhole ? b.boolean(true) : rounds.body.apply(Ge, {left, b.i32(span())})};
      members.end(rounds.end(appendRound(rounds.body, round, rounds.carried)));
    }
    nest_.replace(loop_, made.ops, members.op->results);
  }

 private:
  int span() const { return members_ * width_ * runs_; }

  bool endsAtMultipleOf(int number) const {
    return (number & (number - 1)) == 0 && Multiples(nest_.version).prove(ir::endOf(loop_), number);
  }

  // A count that the loop does not fall short of, if it is the same throughout the launch.
  std::optional<int> assumeLeast(int most) const {
    Version& version = nest_.version;
    Value* end = version.onHost(ir::endOf(loop_));
    if (end == nullptr || !version.isSteady(end)) return std::nullopt;
    if (end->isConstant()) return most;
    const auto least = static_cast<int>(version.expected(end).value_or(0) / (members_ * width_) * members_ * width_);
    return version.assume(version.host(Ge, {end, version.i32(least)})) ? std::optional(least) : std::nullopt;
  }

  int offsetOf(int copy) const { return (copy / width_ * width_ * members_) + (copy % width_); }

  std::vector<Batch> formBatches(Builder& b, const Round& round, bool isWhole) const {
    const bool hasWholeRuns = width_ == 1 || endsAtMultipleOf(width_);
    std::vector<Batch> batches;
    Value* exists = b.boolean(true);
    for (int copy = 0; copy < width_ * runs_; copy++) {
      if (!isWhole && (copy % width_ == 0 || !hasWholeRuns)) exists = round.existsAt(b, offsetOf(copy));
      if (batches.empty() || batches.back().exists != exists) batches.push_back({exists});
      batches.back().copies.push_back(copy);
    }
    return batches;
  }

  // Indices are made again under each guard, if possible as so far from the first copy's.
  Cloner clonerFor(Builder& b, const Round& round, int copy, const Values& used) const {
    Cloner cloner{b.module, {{ir::counterOf(loop_), plus(b, round.first, offsetOf(copy))}}};
    ValueMap atFirst{{ir::counterOf(loop_), round.first}};
    for (Value* value : used) {
      if (const auto stride = strides_.find(value); stride != strides_.end())
        cloner.values[value] = plus(b, reload(b, value, indices_, atFirst), stride->second * offsetOf(copy));
      reload(b, value, indices_, cloner.values);
    }
    return cloner;
  }

  // Gives the values of all copies, one after the other.
  Values appendLoads(Builder& outside, const Round& round, bool isWhole) const {
    const Values used = freeValues(loads_);
    Values loaded;
    for (const Batch& batch : formBatches(outside, round, isWhole)) {
      const auto load = [&](Builder& b) {
        Values results;
        for (const int copy : batch.copies) {
          Cloner cloner = clonerFor(b, round, copy, used);
          for (const Op* op : loads_) results.push_back(b.region->ops.emplace_back(cloner.copy(*op))->result());
        }
        return results;
      };
      std::ranges::copy(appendOrZeros(outside, batch.exists, load), std::back_inserter(loaded));
    }
    return loaded;
  }

  Values appendBatch(Builder& b, const Round& round, const Batch& batch, const Values& loaded, Values carried) const {
    Values used = freeValues(sideBySide_);
    std::ranges::copy(freeValues(inTurn_), std::back_inserter(used));
    std::vector<Cloner> cloners;
    for (const int copy : batch.copies) {
      Cloner& cloner = cloners.emplace_back(clonerFor(b, round, copy, used));
      for (size_t i = 0; i < loads_.size(); i++)
        cloner.values[loads_[i]->result()] = loaded[(copy * loads_.size()) + i];
    }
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

  // Appends `make(builder, whether the round is whole)` for each of the two cases that can occur.
  Values appendCases(Builder& b, const Round& round, const std::function<Values(Builder&, bool)>& make) const {
    if (round.isWhole->isConstant()) return make(b, round.isWhole->is(1));
    if (width_ * runs_ == 1) return make(b, false);
    Op* choice = b.append(If, {round.isWhole});
    for (const int arm : {0, 1}) {
      Builder inside = b.inside(choice, arm);
      inside.breakTo(choice, make(inside, arm == 0));
    }
    for (const Value* value : choice->body().terminator()->operands)
      b.module.addResult(*choice, value->type, value->name);
    return choice->results;
  }

  Values appendRound(Builder& outside, const Round& round, const Values& initial) const {
    Values loaded;
    if (!loads_.empty())
      loaded = appendCases(outside, round, [&](Builder& b, bool isWhole) { return appendLoads(b, round, isWhole); });
    return appendCases(outside, round, [&](Builder& b, bool isWhole) {
      Values carried = initial;
      for (const Batch& batch : formBatches(b, round, isWhole)) {
        if (batch.exists->is(1)) carried = appendBatch(b, round, batch, loaded, carried);
        if (batch.exists->isConstant()) continue;
        Guarded guarded(b, batch.exists);
        carried = guarded.end(appendBatch(guarded.body, round, batch, loaded, carried), carried);
      }
      return carried;
    });
  }

  LoopNest& nest_;
  Op& loop_;
  int members_;
  int width_;
  int runs_;
  const ValueSet indices_;
  std::unordered_map<const Value*, int> strides_;  // of the indices that step by a small constant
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
