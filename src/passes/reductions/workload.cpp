#include "passes/reductions/workload.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "ir/loops.h"
#include "passes/analysis/bounds.h"
#include "passes/analysis/subscripts.h"
#include "passes/parallelize/twin_launches.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/for_loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// For a count that only the data tells.
constexpr int64_t kGuessedCount = 1 << 20;
// With fewer, the atomics take less time than setting a copy up.
constexpr double kLeastUpdates = 512;
// Of a copy, to repay clearing and merging one element at all.
constexpr double kLeastUpdatesPerElement = 2;
constexpr int kMostReplicatedElements = 1024;
// A shorter loop leaves too many SIMD lanes idle.
constexpr int64_t kLeastLanes = 12;
// In instructions: what it costs to update for one SIMD lane after another, and with a locked instruction.
constexpr double kLaneUpdate = 10;
constexpr double kLockedUpdate = 40;
constexpr double kGainOfLanes = 4;
constexpr double kMostWeightInFourRegisters = 64;

int64_t powerOfTwoAbove(int64_t value) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(value))); }

class Surveyor {
 public:
  Surveyor(Version& version, const ReductionTarget& target) : version_(version), target_(target), bounds_(version) {
    for (size_t axis = 0; axis < counts_.size(); axis++) {
      counts_[axis] = std::max<int64_t>(version.expected(version.extent[axis]).value_or(kGuessedCount), 1);
      iterations_ *= static_cast<double>(counts_[axis]);
    }
  }

  Workload run() {
    bounds_.walk(version_.kernel.body, nullptr, [&](Op& op) {
      note(op);
      return true;
    });
    chooseWindows();
    if (target_.groupIsOneCore) {
      chooseLanes();
    } else {
      chooseThreads();
    }
    for (const Candidate& candidate : candidates_) {
      if (candidate.isCopied) workload_.windows.push_back(candidate.window);
    }
    chooseGroupWork();
    return workload_;
  }

 private:
  struct Candidate {
    KeyWindow window;
    Bounds bounds;
    std::vector<Value*> indices;
    double updates = 0;  // in one iteration
    int64_t length = 0;
    bool isCopied = false;
  };

  double distance(Value* from, Value* to) {
    const Value* low = bounds_.of(from).low;
    const Value* high = bounds_.of(to).high;
    if (low == nullptr || high == nullptr || !version_.expected(low) || !version_.expected(high)) return 1;
    return static_cast<double>(version_.expected(high).value_or(0) - version_.expected(low).value_or(0));
  }

  double tripsOf(const Op& loop) {
    if (loop.code == Parallel) return static_cast<double>(counts_[loop.get<attr::Parallel>().axis]);
    if (loop.code == For) return distance(loop.operands[0], loop.operands[1]);
    if (loop.code != Loop) return 1;
    const std::optional<ir::CountedLoop> counted = ir::matchCountedLoop(loop, ir::LoopInfo(loop));
    if (!counted) return 1;
    const Value* step = ir::LoopInfo::step(*counted->increment, counted->variable);
    const bool rises = counted->comparison != Gt && counted->comparison != Ge;
    if (!step->isConstant() || step->is(0)) return 1;
    return (rises ? distance(counted->start, counted->bound) : distance(counted->bound, counted->start)) /
           std::abs(static_cast<double>(step->bits));
  }

  void note(Op& op) {
    const double runs = runs_.contains(&op) ? runs_.at(&op) : 1 / iterations_;  // for each innermost iteration
    mostRuns_ = std::max(mostRuns_, runs);
    const double inner = runs * std::max(tripsOf(op), 1.0);
    for (const ir::Region& region : op.regions) {
      for (const Op* nested : region.ops) runs_[nested] = inner;
    }
    if (op.regions.empty() && !op.isTerminator()) weight_ += runs * weightOf({{&op}});
    if (op.code == Load && op.memory->isGlobal() && runs >= 2) workload_.loopedLoads += runs;
    if (op.code != Reduce || !op.memory->isGlobal()) return;
    if (version_.onHost(op.operands[0]) != nullptr) {
      workload_.hasTotals = true;
      return;
    }
    const KeyWindow window{op.memory, combineOf(op), op.operands[1]->type};
    const Bounds bounds = bounds_.of(op.operands[0]);
    const auto key = [](const KeyWindow& own) { return std::tie(own.memory, own.combine, own.type); };
    const auto found =
        std::ranges::find_if(candidates_, [&](const auto& own) { return key(own.window) == key(window); });
    Candidate& candidate = found != candidates_.end() ? *found : candidates_.emplace_back(window, bounds);
    const auto widest = [&](ir::Opcode pick, Value* a, Value* b) {
      return a != nullptr && b != nullptr ? version_.host(pick, {a, b}) : nullptr;
    };
    candidate.bounds = {widest(Min, candidate.bounds.low, bounds.low), widest(Max, candidate.bounds.high, bounds.high)};
    candidate.indices.push_back(op.operands[0]);
    candidate.updates += runs;
  }

  Value* lengthOf(const Bounds& bounds) {
    return version_.host(Add, {version_.host(Sub, {bounds.high, bounds.low}), version_.i64(1)});
  }

  bool repaysCopy(const Candidate& candidate) const {
    const double updates = candidate.updates * iterations_;
    const bool hasAtomics = !candidate.window.type.isWide() || target_.hasWideAtomics;
    return hasAtomics && candidate.length > 0 && updates >= kLeastUpdates &&
           updates >= 2 * kLeastUpdatesPerElement * static_cast<double>(candidate.length);
  }

  // The smallest first, as their updates meet most often.
  void chooseWindows() {
    for (Candidate& candidate : candidates_) {
      // With no check or mask to go by, the key may be anywhere in the buffer.
      if (candidate.bounds.low == nullptr || candidate.bounds.high == nullptr) {
        Value* length = version_.convert(version_.lengthOf(candidate.window.memory), ir::kI64);
        candidate.bounds = {version_.i64(0), version_.host(Sub, {length, version_.i64(1)})};
      }
      candidate.length = version_.expected(lengthOf(candidate.bounds)).value_or(0);
    }
    std::ranges::stable_sort(candidates_, {}, &Candidate::length);
    int64_t room = target_.copyBytes;
    for (Candidate& candidate : candidates_) {
      KeyWindow& window = candidate.window;
      const int64_t most = room / window.type.bytes();
      if (!repaysCopy(candidate) || candidate.length > most) continue;
      // Some slack lets one version serve for similar lengths.
      const int64_t rounded = powerOfTwoAbove(candidate.length);
      window.capacity = static_cast<int>(rounded * 4 <= most ? rounded : candidate.length);
      if (!target_.groupIsOneCore) {
        const auto fitting = static_cast<unsigned>(std::min<int64_t>(kMostReplicatedElements, most) / window.capacity);
        window.replicas = std::clamp<int>(std::bit_floor(fitting), 1, std::min(kWarpThreads, target_.groupThreads));
      }
      Value* length = lengthOf(candidate.bounds);
      version_.assume(version_.host(Le, {length, version_.i64(window.capacity)}));
      window.first = version_.convert(candidate.bounds.low, ir::kI32);
      window.length = version_.convert(version_.host(Max, {length, version_.i64(0)}), ir::kI32);
      room -= int64_t{window.capacity} * window.replicas * window.type.bytes();
      copied_ += static_cast<double>(candidate.length) * window.replicas;
      updates_ += candidate.updates;
      candidate.isCopied = true;
    }
  }

  // Neighbours stay along x, as many as the row keeps busy.
  void chooseThreads() {
    int left = target_.groupThreads;
    const int outermost = version_.kernel.dimensions - 1;
    for (int axis = 0; axis < outermost; axis++) {
      const int64_t count = counts_[axis];
      // Eight read a whole sector, and a few elements each repay the code around the loop.
      const int64_t wanted = std::max(powerOfTwoAbove(count / 8),
                                      std::min<int64_t>(powerOfTwoAbove(count), count < 128 ? 8 : kWarpThreads));
      workload_.layout.threads[axis] = static_cast<int>(std::min<int64_t>(wanted, left));
      left /= workload_.layout.threads[axis];
    }
    workload_.layout.threads[outermost] = left;
  }

  bool lanesMeet(const Candidate& candidate, int axis) const {
    const std::vector<Op*> nest = nestOf(version_.kernel);
    if (std::ssize(nest) <= axis) return true;
    Value* number = nest[nest.size() - 1 - axis]->body().arguments[0];
    const Variance variance(version_.kernel.body.ops, {number});
    Subscripts subscripts;
    return std::ranges::any_of(candidate.indices,
                               [&](Value* index) { return !subscripts.hasUnitStride(index, number, 1, variance); });
  }

  // Each vector of a group goes through the group's part of the arrays by itself, so one that fits the registers is
  // best.
  int lanesThatFit() const {
    bool isWide = false;
    bool isCrowded = weight_ > kMostWeightInFourRegisters;
    ir::walk(version_.kernel.body, [&](const Op& op) {
      const bool hasElements = op.code == Load || op.code == Reduce;
      isWide |= hasElements && (op.code == Load ? op.result() : op.operands[1])->type.isWide();
      isCrowded |= (op.code == If && containsOp(op, Load)) || (op.code == Reduce && isComparison(combineOf(op)));
    });
    const int registers = updates_ > 0 ? 1 : isCrowded ? 2 : 4;
    return std::min(target_.groupThreads, std::max(registers * (isWide ? 4 : 8), 8));
  }

  // They all go along one axis. Lanes that may meet have to update one after another, which only much other work
  // repays.
  void chooseLanes() {
    int axis = 0;
    while (axis < version_.kernel.dimensions - 1 && counts_[axis] < kLeastLanes) axis++;
    double meeting = 0;
    double locked = 0;
    for (Candidate& candidate : candidates_) {
      candidate.window.lanesMeet = lanesMeet(candidate, axis);
      (candidate.isCopied ? meeting : locked) +=
          !candidate.isCopied || candidate.window.lanesMeet ? candidate.updates : 0;
    }
    workload_.layout.threads[axis] = weight_ < meeting * kLaneUpdate ? 1 : lanesThatFit();
    workload_.isFasterInOrder = weight_ * target_.cores < (weight_ / kGainOfLanes) + (locked * kLockedUpdate);
  }

  // A copy asks for more work in a group, but not so much that cores would stand idle.
  void chooseGroupWork() {
    double each = std::round(target_.termsPerGroup / mostRuns_);
    if (!workload_.windows.empty()) {
      const double forOneElement = copied_ / updates_;
      const double wanted =
          std::min(forOneElement * target_.mergeCost, iterations_ / (target_.cores * target_.groupsPerCore));
      each = std::max({each, wanted, forOneElement * kLeastUpdatesPerElement});
    }
    if (version_.kernel.keepsIterationsApart) each = 1;
    workload_.iterationsPerGroup = static_cast<int64_t>(std::clamp<double>(each, target_.groupThreads, INT32_MAX));

    double groups =
        std::min<double>(iterations_ / static_cast<double>(workload_.iterationsPerGroup), kMostReducingGroups);
    int& axis = workload_.layout.innermostSplit;
    for (axis = version_.kernel.dimensions - 1; axis > 0 && workload_.layout.threads[axis] == 1; axis--) {
      groups /= static_cast<double>(counts_[axis]);
      if (groups < 2) break;
    }
  }

  Version& version_;
  const ReductionTarget& target_;
  BoundsAnalysis bounds_;
  std::array<int64_t, 3> counts_{};
  double iterations_ = 1;
  std::unordered_map<const Op*, double> runs_;
  double mostRuns_ = 1;
  double weight_ = 0;  // of one iteration
  std::vector<Candidate> candidates_;
  double copied_ = 0;   // elements
  double updates_ = 0;  // of them, in one iteration
  Workload workload_;
};

}  // namespace

Workload surveyWorkload(Version& version, const ReductionTarget& target) { return Surveyor(version, target).run(); }

}  // namespace tornado::passes
