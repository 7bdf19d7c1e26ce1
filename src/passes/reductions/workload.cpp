#include "passes/reductions/workload.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "ir/loops.h"
#include "passes/analysis/bounds_walk.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/emit.h"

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
    walkWithBounds(bounds_, version_.kernel.body, [&](const Op& op) { note(op); });
    chooseWindows();
    chooseThreads();
    chooseGroupWork();
    return workload_;
  }

 private:
  struct Candidate {
    Window window;
    Bounds bounds;
    double updates = 0;  // in one iteration
    int64_t length = 0;
  };

  double tripsOf(const Op& loop) {
    const std::optional<ir::CountedLoop> counted = ir::matchCountedLoop(loop, ir::LoopInfo(loop));
    if (!counted) return 1;
    const Value* step = ir::LoopInfo::step(*counted->increment, counted->variable);
    const bool rises = counted->comparison != Gt && counted->comparison != Ge;
    const Value* low = bounds_.of(rises ? counted->start : counted->bound).low;
    const Value* high = bounds_.of(rises ? counted->bound : counted->start).high;
    if (low == nullptr || high == nullptr || !step->isConstant() || step->is(0)) return 1;
    const int64_t distance = version_.expected(high).value_or(0) - version_.expected(low).value_or(0);
    return std::max(static_cast<double>(distance) / std::abs(static_cast<double>(step->bits)), 1.0);
  }

  void note(const Op& op) {
    const double runs = runs_.contains(&op) ? runs_.at(&op) : 1;  // in one iteration
    mostRuns_ = std::max(mostRuns_, runs);
    const double inner = op.code == Loop ? runs * tripsOf(op) : runs;
    for (const ir::Region& region : op.regions) {
      for (const Op* nested : region.ops) runs_[nested] = inner;
    }
    if (op.code != Reduce || !op.memory->isGlobal()) return;
    if (version_.onHost(op.operands[0]) != nullptr) {
      workload_.hasTotals = true;
      return;
    }
    const Window window{op.memory, combineOf(op), op.operands[1]->type};
    const Bounds bounds = bounds_.of(op.operands[0]);
    const auto key = [](const Window& own) { return std::tie(own.memory, own.combine, own.type); };
    const auto found =
        std::ranges::find_if(candidates_, [&](const auto& own) { return key(own.window) == key(window); });
    Candidate& candidate = found != candidates_.end() ? *found : candidates_.emplace_back(window, bounds);
    const auto widest = [&](ir::Opcode pick, Value* a, Value* b) {
      return a != nullptr && b != nullptr ? version_.host(pick, {a, b}) : nullptr;
    };
    candidate.bounds = {widest(Min, candidate.bounds.low, bounds.low), widest(Max, candidate.bounds.high, bounds.high)};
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
      if (candidate.bounds.low != nullptr && candidate.bounds.high != nullptr)
        candidate.length = version_.expected(lengthOf(candidate.bounds)).value_or(0);
    }
    std::ranges::stable_sort(candidates_, {}, &Candidate::length);
    int64_t room = target_.copyBytes;
    for (Candidate& candidate : candidates_) {
      Window& window = candidate.window;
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
      workload_.windows.push_back(window);
    }
  }

  // On a GPU, neighbours stay along x, in as many as keep each other busy. SIMD lanes all go along one axis.
  void chooseThreads() {
    int left = target_.groupThreads;
    const int outermost = version_.kernel.dimensions - 1;
    for (int axis = 0; axis < outermost; axis++) {
      const int64_t count = counts_[axis];
      const int64_t forGpu =
          count <= kWarpThreads ? powerOfTwoAbove(count) : std::max<int64_t>(powerOfTwoAbove(count / 8), kWarpThreads);
      const int64_t forCpu = count >= kLeastLanes ? left : 1;
      left /= workload_.threads[axis] =
          static_cast<int>(std::min<int64_t>(target_.groupIsOneCore ? forCpu : forGpu, left));
    }
    workload_.threads[outermost] = left;
  }

  // A copy asks for more work in a group, but not so much that cores would stand idle.
  void chooseGroupWork() {
    double each = target_.termsPerGroup / mostRuns_;
    if (!workload_.windows.empty()) {
      const double forOneElement = copied_ / updates_;
      const double wanted = std::min(forOneElement * target_.mergeCost, iterations_ / target_.cores);
      each = std::max({each, wanted, forOneElement * kLeastUpdatesPerElement});
    }
    if (version_.kernel.keepsIterationsApart) each = 1;
    workload_.iterationsPerGroup = static_cast<int64_t>(std::clamp<double>(each, target_.groupThreads, INT32_MAX));
  }

  Version& version_;
  const ReductionTarget& target_;
  BoundsAnalysis bounds_;
  std::array<int64_t, 3> counts_{};
  double iterations_ = 1;
  std::unordered_map<const Op*, double> runs_;
  double mostRuns_ = 1;
  std::vector<Candidate> candidates_;
  double copied_ = 0;   // elements
  double updates_ = 0;  // of them, in one iteration
  Workload workload_;
};

}  // namespace

Workload surveyWorkload(Version& version, const ReductionTarget& target) { return Surveyor(version, target).run(); }

}  // namespace tornado::passes
