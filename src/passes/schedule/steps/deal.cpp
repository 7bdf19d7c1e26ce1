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
  Value* left = nullptr;  // unless null, the iterations from the round's start on, by which whole parts need no tests
};

// Some of a round's copies.
struct Part {
  int first;
  int end;
  bool isWhole = false;  // all members have all of them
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

      members.end(appendRound(each, {own, existsAt, least ? nullptr : end}, members.carried));
    } else {
      const bool isWhole = endsAtMultipleOf(span());
      Value* length = isWhole ? end : each.apply(Max, {end, b.i32(0)});
      Value* count =
          plus(each, each.apply(Div, {plus(each, length, isWhole ? 0 : -1), b.i32(span())}), isWhole ? 0 : 1);
      ForLoop rounds(each, nameOf(loop_), b.i32(0), count, members.carried, {.isIndependent = true, .unroll = 1});
      Value* done = times(rounds.body, rounds.counter, span());
      Value* left = rounds.body.sub(length, done);
      const auto existsAt = [&](Builder& at, int offset) {
        return isWhole ? b.boolean(true) : at.apply(Lt, {plus(at, own, offset), left});
      };
      const Round round{plus(rounds.body, done, own), existsAt, isWhole ? nullptr : left};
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

  std::vector<Batch> formBatches(Builder& b, const Round& round, Part part) const {
    const bool hasWholeRuns = width_ == 1 || endsAtMultipleOf(width_);
    std::vector<Batch> batches;
    Value* exists = b.boolean(true);
    for (int copy = part.first; copy < part.end; copy++) {
      if (!part.isWhole && (copy % width_ == 0 || !hasWholeRuns)) exists = round.existsAt(b, offsetOf(copy));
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
  Values appendLoads(Builder& outside, const Round& round, Part part) const {
    const Values used = freeValues(loads_);
    Values loaded;
    for (const Batch& batch : formBatches(outside, round, part)) {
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

  std::vector<Part> partsOf(const Round& round) const {
    constexpr int kRunsInPart = 4;
    const int size = width_ * (round.left != nullptr ? kRunsInPart : runs_);
    std::vector<Part> parts;
    for (int first = 0; first < width_ * runs_; first += size)
      parts.push_back({first, std::min(first + size, width_ * runs_)});
    return parts;
  }

  // The part may be whole, cut short, or past the end, where it gives `otherwise`.
  Values appendCases(Builder& b, const Round& round, Part part, const Values& otherwise,
                     const std::function<Values(Builder&, Part)>& make) const {
    if (round.left == nullptr || part.end - part.first == 1) return make(b, part);
    Op* choice = b.append(If, {b.apply(Ge, {round.left, b.i32(part.end * members_)})});
    Builder whole = b.inside(choice, 0);
    whole.breakTo(choice, make(whole, {part.first, part.end, true}));
    Builder cut = b.inside(choice, 1);
    Guarded begun(cut, part.first == 0 ? b.boolean(true) : cut.apply(Gt, {round.left, b.i32(part.first * members_)}));
    cut.breakTo(choice, begun.end(make(begun.body, part), otherwise));
    for (const Value* value : otherwise) b.module.addResult(*choice, value->type, value->name);
    return choice->results;
  }

  Values appendRound(Builder& outside, const Round& round, Values carried) const {
    Values loaded;
    for (const Part part : loads_.empty() ? std::vector<Part>{} : partsOf(round)) {
      Values zeros;
      for (int copy = part.first; copy < part.end; copy++) {
        for (const Op* load : loads_) zeros.push_back(outside.zero(load->result()->type));
      }
      const auto load = [&](Builder& b, Part present) { return appendLoads(b, round, present); };
      std::ranges::copy(appendCases(outside, round, part, zeros, load), std::back_inserter(loaded));
    }
    for (const Part part : partsOf(round)) {
      carried = appendCases(outside, round, part, carried, [&](Builder& b, Part present) {
        Values running = carried;
        for (const Batch& batch : formBatches(b, round, present)) {
          if (batch.exists->is(1)) running = appendBatch(b, round, batch, loaded, running);
          if (batch.exists->isConstant()) continue;
          Guarded guarded(b, batch.exists);
          running = guarded.end(appendBatch(guarded.body, round, batch, loaded, running), running);
        }
        return running;
      });
    }
    return carried;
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
