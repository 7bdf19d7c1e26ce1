#include "passes/analysis/rehearsal.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "ir/evaluate.h"
#include "ir/groups.h"
#include "passes/analysis/loop_course.h"
#include "support/xxhash.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Work is counted in ops of single threads, and an op costs a few more to start.
constexpr int64_t kWorkOfAnOp = 8;
constexpr int64_t kMostWorkOfThread = 2'000;
// The work that is allowed grows with the number of threads, between these.
constexpr int64_t kFewThreads = 1024;
constexpr int64_t kManyThreads = 4096;
constexpr int64_t kMostLoopWork = 4'000;
// Enough for the steps of a tree, or to fill all of a group's local memory.
constexpr int64_t kMostGroupLoopWork = 100'000;
// Enough to see one iteration meet the next. A loop that data ends gets no more, as the program may know it is short.
constexpr int kLeastIterations = 2;
// A counted loop skips to where a test of its counter turns, and in the end to its last iteration.
constexpr int kMostSkips = 3;
constexpr int kIterationsAfterSkip = 3;

struct Datum {
  ir::Bits bits = 0;
  Basis basis = Basis::Known;
  Basis ofElement = Basis::CommonData;  // at this index, by which ids it is made from
};

constexpr Datum kUnknown{0, Basis::Unknown, Basis::ThreadData};

// A datum for each thread, or one for all.
using Column = std::vector<Datum>;
using Threads = std::vector<int32_t>;

const Datum& at(const Column& column, int32_t thread) { return column[column.size() == 1 ? 0 : thread]; }

Datum compute(const Op& op, std::span<const Datum> in) {
  if (op.code == Select && in[0].basis == Basis::Known) {
    Datum chosen = in[in[0].bits != 0 ? 1 : 2];
    chosen.ofElement = std::max(chosen.ofElement, in[0].ofElement);
    return chosen;
  }
  Datum result;
  std::array<ir::Bits, 3> bits{};
  for (size_t i = 0; i < in.size(); i++) {
    const bool decides = (op.code == And || op.code == Or) && op.result()->type.isBool() &&
                         (in[i].bits != 0) == (op.code == Or) && in[i].basis < in[1 - i].basis;
    if (decides) return in[i];
    bits[i] = in[i].bits;
    result.basis = std::max(result.basis, in[i].basis);
    result.ofElement = std::max(result.ofElement, in[i].ofElement);
  }
  result.bits = ir::evaluate(op.code, op.result()->type, op.operands[0]->type, {bits.data(), in.size()});
  return result;
}

// Whatever the real offsets are, different rows do not meet. Steps of the golden ratio keep the most of them apart.
Datum startOfRow(Datum entry) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B1;
  entry.bits = static_cast<int32_t>(static_cast<uint32_t>(entry.bits / 2) * kGoldenRatio);
  return entry;
}

class Player {
 public:
  Player(const RehearsalScript& script, const Expectation& expectation, std::span<const GroupIndex> groups,
         MadeUpData data, bool isGlance)
      : script_(script), grid_(*expectation.grid), groups_(groups), data_(data), isGlance_(isGlance) {
    result.groupThreads = grid_.groupSize[0] * grid_.groupSize[1] * grid_.groupSize[2];
    Threads all(groups.size() * result.groupThreads);
    std::iota(all.begin(), all.end(), 0);
    mostWork_ = kMostWorkOfThread * std::clamp<int64_t>(std::ssize(all), kFewThreads, kManyThreads);
    progress_.resize(all.size());
    paths_.resize(all.size());
    for (size_t i = 0; i < expectation.parameters.size(); i++)
      values_[script.kernel.parameters[i]] = {{expectation.parameters[i]}};
    play(script.kernel.body, std::move(all));
  }

  Rehearsal result;

 private:
  struct Progress {
    int32_t barriers = 0;
    int32_t shuffles = 0;
  };
  // The threads that have jumped to one place, and what they have brought.
  struct Arrivals {
    Threads threads;
    std::vector<Column> values;
  };
  struct Frame {
    const Op* op;
    std::vector<Basis> pathsAtStart;
    Arrivals atEnd;
    Arrivals atNextIteration;
  };

  const Column& columnOf(const Value* value) {
    Column& column = values_[value];
    if (column.empty()) column = {value->isConstant() ? Datum{value->bits} : kUnknown};
    return column;
  }

  void play(const ir::Region& region, Threads threads) {
    for (const Op* op : region.ops) {
      if (threads.empty() || work_ > mostWork_) return;
      if (op->isTerminator()) {
        jump(*op, threads, true);
      } else if (op->regions.empty()) {
        playPlain(*op, threads);
      } else if (script_.of(*op).isPlayed) {
        threads = playControl(*op, std::move(threads));
      }
    }
  }

  void playPlain(const Op& op, const Threads& threads) {
    if (script_.watches(op)) note(op, threads);
    if (op.code == Barrier) {
      passBarrier(op, threads);
    } else if (op.effect() == ir::Effect::Sync) {
      for (const int32_t thread : threads) progress_[thread].shuffles++;
    }
    for (const Value* value : op.results) {
      if (script_.needs(value)) values_[value] = evaluate(op, threads);
    }
    if (comparesIntegers(op) && script_.needs(op.result()) &&
        std::ranges::all_of(iterations_, [](const auto& iteration) { return iteration.number == 0; }))
      noteComparison(op, threads);
  }

  void noteComparison(const Op& op, const Threads& threads) {
    Rehearsal::Step& step = result.comparisons.emplace_back(&op);
    for (const int32_t thread : threads) {
      const Datum& left = at(columnOf(op.operands[0]), thread);
      const Datum& right = at(columnOf(op.operands[1]), thread);
      const ir::Bits gap = ir::evaluate(Sub, ir::kI64, ir::kI64, std::array{left.bits, right.bits});
      step.touches.push_back({thread, static_cast<int32_t>(std::clamp<ir::Bits>(gap, INT32_MIN, INT32_MAX)), 0, 0,
                              std::max(left.basis, right.basis), paths_[thread]});
    }
  }

  void note(const Op& op, const Threads& threads) {
    const Column& column = columnOf(op.operands[0]);
    const bool isShared = op.memory != nullptr && op.memory->space == ir::Space::Shared;
    const bool takesAnyData = isShared || !script_.watchesChecks();
    const Basis leastSure = op.code == Check ? Basis::Known : takesAnyData ? Basis::ThreadData : Basis::GroupData;
    Rehearsal::Step step{&op, iterations_, {}};
    for (const int32_t thread : threads) {
      const Datum& datum = at(column, thread);
      const bool isByChance = datum.basis != Basis::Known && data_ != MadeUpData::Large;
      const Basis basis = isByChance ? std::max(datum.basis, Basis::ThreadData) : datum.basis;
      if (basis > leastSure || (op.code == Check && datum.bits != 0)) continue;
      result.restsOnData |= isShared && basis == Basis::ThreadData;
      step.touches.push_back({thread, static_cast<int32_t>(datum.bits), progress_[thread].barriers,
                              progress_[thread].shuffles, basis, paths_[thread]});
    }
    work_ += kWorkOfAnOp + std::ssize(threads);
    if (!step.touches.empty()) result.steps.push_back(std::move(step));
  }

  void passBarrier(const Op& barrier, const Threads& threads) {
    if (barrier.get<attr::Barrier>().kind == ir::BarrierKind::Grid) {
      result.steps.push_back({&barrier, {}, {}});
      for (Progress& progress : progress_) progress.barriers++;
    } else if (barrier.get<attr::Barrier>().kind == ir::BarrierKind::Added) {
      std::vector<bool> passes(groups_.size());
      for (const int32_t thread : threads) passes[thread / result.groupThreads] = true;
      for (size_t thread = 0; thread < progress_.size(); thread++)
        progress_[thread].barriers += passes[thread / result.groupThreads] ? 1 : 0;
    } else {
      for (const int32_t thread : threads) progress_[thread].barriers++;
    }
  }

  Column forEach(const Threads& threads, bool isCommon, const auto& datumOf) {
    work_ += kWorkOfAnOp + (isCommon ? 0 : std::ssize(threads));
    if (isCommon) return {datumOf(threads.front())};
    Column column(paths_.size());
    for (const int32_t thread : threads) column[thread] = datumOf(thread);
    return column;
  }

  Column evaluate(const Op& op, const Threads& threads) {
    if (info(op.code).signature == ir::Signature::ThreadIndex) return threadIndex(op, threads);
    if (op.code == Load && op.memory->space != ir::Space::Private) return load(op, threads);
    if (!ir::canEvaluate(op.code)) return {isSignal(op) ? Datum{0, Basis::Signal} : kUnknown};
    std::vector<const Column*> columns;
    columns.reserve(op.operands.size());
    for (const Value* operand : op.operands) columns.push_back(&columnOf(operand));
    const bool isCommon = std::ranges::all_of(columns, [](const Column* column) { return column->size() == 1; });
    return forEach(threads, isCommon, [&](int32_t thread) {
      std::array<Datum, 3> in;
      for (size_t i = 0; i < columns.size(); i++) in[i] = at(*columns[i], thread);
      return compute(op, std::span(in).first(columns.size()));
    });
  }

  Column threadIndex(const Op& op, const Threads& threads) {
    const auto* own = op.find<attr::Axis>();
    const int axis = own != nullptr ? own->axis : 0;
    if (op.code == GroupId) {
      return forEach(threads, groups_.size() == 1, [&](int32_t thread) {
        return Datum{groups_[thread / result.groupThreads][axis], Basis::Known, Basis::GroupData};
      });
    }
    if (op.code != LocalId) return {{grid_.valueOf(op)}};
    const auto& size = grid_.groupSize;
    const int stride = std::reduce(size.begin(), size.begin() + axis, 1, std::multiplies());
    return forEach(threads, size[axis] == 1, [&](int32_t thread) {
      return Datum{thread / stride % size[axis], Basis::Known, size[axis] == 1 ? Basis::CommonData : Basis::ThreadData};
    });
  }

  Column load(const Op& op, const Threads& threads) {
    const Column& indices = columnOf(op.operands[0]);
    const bool isShared = op.memory->space == ir::Space::Shared;
    const bool changes = script_.written.contains(op.memory);
    if (changes && script_.hasSignals()) return {{0, Basis::Signal}};
    const int64_t time = changes ? work_ : 0;
    return forEach(threads, indices.size() == 1 && !isShared, [&](int32_t thread) {
      const Datum& index = at(indices, thread);
      if (op.memory->rowTable == ir::RowTable::Distinct && index.bits % 2 == 0) return startOfRow(index);
      const Basis basis = std::max({index.basis, index.ofElement, isShared ? Basis::GroupData : Basis::CommonData});
      const std::array<int64_t, 4> element{op.memory->id, index.bits, isShared ? thread / result.groupThreads : 0,
                                           time};
      constexpr uint64_t kLeastLarge = 1 << 20;
      constexpr uint64_t kLargeRange = 1 << 29;
      const auto number = static_cast<ir::Bits>(
          data_ != MadeUpData::Large ? 1 : kLeastLarge + (XXH3_64bits(element.data(), sizeof element) % kLargeRange));
      return Datum{ir::evaluate(Convert, op.result()->type, ir::kI32, {&number, 1}), basis, basis};
    });
  }

  Threads playControl(const Op& op, Threads threads) {
    frames_.push_back({&op, paths_, {}, {}});
    if (op.code == If) {
      playBranch(op, threads);
    } else if (op.code == Loop) {
      playLoop(op, std::move(threads));
    } else {
      play(op.body(), std::move(threads));
    }
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    // After an op that some threads leave for elsewhere, being here still rests on what it tested.
    if (!script_.of(op).escapes) paths_ = std::move(frame.pathsAtStart);
    return receive(frame.atEnd, op.results);
  }

  void playBranch(const Op& branch, const Threads& threads) {
    const Column& conditions = columnOf(branch.operands[0]);
    const bool hasBarrier = script_.of(branch).hasBarrier;
    std::array<Threads, 2> arms;
    for (const int32_t thread : threads) {
      const Datum& condition = at(conditions, thread);
      // The thread may have learnt that the others are done.
      if (condition.basis == Basis::Signal) continue;
      const bool isChosen = condition.basis >= Basis::ThreadData && !hasBarrier;
      arms[(isChosen ? data_ != MadeUpData::Ones : condition.bits != 0) ? 0 : 1].push_back(thread);
      paths_[thread] = std::max(paths_[thread], condition.basis);
      result.restsOnData |= condition.basis != Basis::Known;
    }
    work_ += kWorkOfAnOp + std::ssize(threads);
    for (const int arm : {0, 1}) play(branch.regions[arm], std::move(arms[arm]));
  }

  void playLoop(const Op& loop, Threads threads) {
    const RehearsalScript::Control& facts = script_.of(loop);
    Frame& frame = frames_.back();
    const auto restsOnData = [&](int32_t thread) { return paths_[thread] > frame.pathsAtStart[thread]; };
    arrive(frame.atNextIteration, threads, loop.operands, loop.body().arguments);
    iterations_.push_back({&loop, 0});
    const int64_t workAtStart = work_;
    int64_t mostLoopWork = facts.hasBarrier || facts.fillsShared ? kMostGroupLoopWork : kMostLoopWork;
    int leastIterations = isGlance_ ? 1 : kLeastIterations;
    int skips = 0;
    // Whether the loop goes on, now that it has had its share.
    const auto extend = [&] {
      if (isGlance_ || skips == kMostSkips) return false;
      if (skip(loop, threads, ++skips == kMostSkips)) {
        leastIterations = iterations_.back().number + kIterationsAfterSkip;
        return true;
      }
      // The stages of a sort double or halve, so they are few, and only the late ones reach other groups.
      skips = kMostSkips;
      mostLoopWork = facts.hasBarrier ? (mostWork_ - workAtStart) * 3 / 4 : 0;
      return work_ - workAtStart <= mostLoopWork;
    };
    for (;; iterations_.back().number++) {
      threads = receive(frame.atNextIteration, loop.body().arguments);
      if (threads.empty()) break;
      work_ += kWorkOfAnOp;
      if (iterations_.back().number >= leastIterations &&
          (std::ranges::any_of(threads, restsOnData) ||
           ((isGlance_ || work_ - workAtStart > mostLoopWork) && !extend()))) {
        // The last iteration that ran is not the one that what follows the loop comes after.
        for (const int32_t thread : threads) progress_[thread].barriers += facts.hasBarrier ? 1 : 0;
        if (facts.exit != nullptr) jump(*facts.exit, threads, false);
        break;
      }
      play(loop.body(), std::move(threads));
    }
    iterations_.pop_back();
  }

  // Moves the counters to just before the next iteration that may differ. False if the loop's end cannot be told.
  bool skip(const Op& loop, const Threads& threads, bool toExit) {
    // What comes after the loop is worth more.
    if (work_ > mostWork_ / 2) return false;
    const LoopCourse& course = courses_.try_emplace(&loop, loop).first->second;
    int32_t thread = 0;
    const LoopCourse::Present present = [&](const Value* value) {
      const Datum& datum = at(columnOf(value), thread);
      return datum.basis == Basis::Known ? std::optional(datum.bits) : std::nullopt;
    };
    int64_t distance = INT32_MAX;
    for (const int32_t each : threads) {
      thread = each;
      const std::optional<int64_t> left = course.untilExit(present);
      if (!left) return false;
      distance = std::min(distance, *left);
    }
    thread = threads.front();
    if (!toExit) distance = course.untilTurn(present, distance);
    if (distance <= 1) return true;

    std::vector<std::pair<const Value*, Column>> moved;
    for (const Value* argument : loop.body().arguments) {
      if (!script_.needs(argument)) continue;
      moved.emplace_back(argument, forEach(threads, false, [&](int32_t each) {
                           thread = each;
                           const std::optional<ir::Bits> bits = course.after(distance - 1, argument, present);
                           return bits ? Datum{*bits, Basis::Known, at(columnOf(argument), each).ofElement} : kUnknown;
                         }));
    }
    for (auto& [argument, column] : moved) values_[argument] = std::move(column);
    for (const int32_t each : threads) progress_[each].barriers += script_.of(loop).hasBarrier ? 1 : 0;
    return true;
  }

  void jump(const Op& op, const Threads& threads, bool hasOperands) {
    if (op.target == nullptr) return;
    Frame& frame = *std::find_if(frames_.rbegin(), frames_.rend(), [&](const Frame& f) { return f.op == op.target; });
    Arrivals& arrivals = op.code == Break ? frame.atEnd : frame.atNextIteration;
    const std::vector<Value*>& receivers = op.code == Break ? op.target->results : op.target->body().arguments;
    arrive(arrivals, threads, hasOperands ? op.operands : std::vector<Value*>{}, receivers);
    if (op.code == Continue && script_.of(*op.target).continues == 1) return;
    // A value that depends on the way taken is no surer than the way.
    for (const int32_t thread : threads) {
      if (paths_[thread] <= frame.pathsAtStart[thread]) continue;
      for (Column& column : arrivals.values) {
        if (column.empty()) continue;
        spread(column);
        column[thread].basis = std::max(column[thread].basis, paths_[thread]);
      }
    }
  }

  void spread(Column& column) const { column.resize(paths_.size(), Datum(column.front())); }

  // With no sources, the receivers are unknown.
  void arrive(Arrivals& arrivals, const Threads& threads, const std::vector<Value*>& sources,
              const std::vector<Value*>& receivers) {
    const Column unknown{kUnknown};
    arrivals.threads.insert(arrivals.threads.end(), threads.begin(), threads.end());
    arrivals.values.resize(receivers.size());
    for (size_t i = 0; i < receivers.size(); i++) {
      if (!script_.needs(receivers[i])) continue;
      const Column& source = sources.empty() ? unknown : columnOf(sources[i]);
      Column& column = arrivals.values[i];
      if (column.empty()) {
        column = source;
        continue;
      }
      spread(column);
      for (const int32_t thread : threads) column[thread] = at(source, thread);
    }
  }

  Threads receive(Arrivals& arrivals, const std::vector<Value*>& receivers) {
    for (size_t i = 0; i < arrivals.values.size(); i++) values_[receivers[i]] = std::move(arrivals.values[i]);
    return std::exchange(arrivals, {}).threads;
  }

  const RehearsalScript& script_;
  const GridFacts& grid_;
  std::span<const GroupIndex> groups_;
  MadeUpData data_;
  bool isGlance_;
  std::unordered_map<const Op*, LoopCourse> courses_;
  std::unordered_map<const Value*, Column> values_;
  std::vector<Progress> progress_;  // by thread
  std::vector<Basis> paths_;        // by thread
  std::deque<Frame> frames_;
  std::vector<Rehearsal::Iteration> iterations_;
  int64_t work_ = 0;
  int64_t mostWork_ = 0;
};

}  // namespace

Rehearsal rehearse(const RehearsalScript& script, const Expectation& expectation, std::span<const GroupIndex> groups,
                   MadeUpData data) {
  return std::move(Player(script, expectation, groups, data, false).result);
}

Rehearsal glance(const RehearsalScript& script, const Expectation& expectation, std::span<const GroupIndex> groups,
                 MadeUpData data) {
  return std::move(Player(script, expectation, groups, data, true).result);
}

}  // namespace tornado::passes
