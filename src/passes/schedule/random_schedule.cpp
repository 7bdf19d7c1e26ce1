#include "passes/schedule/random_schedule.h"

#include <algorithm>
#include <array>
#include <random>

#include "passes/legalize/bindings.h"
#include "passes/schedule/rules.h"
#include "passes/schedule/step_table.h"
#include "support/words.h"

namespace tornado::passes {
namespace {

constexpr int kTriesForAStep = 30;
constexpr int kMostSteps = 6;
// Copies of copies would keep the device's compiler busy for minutes.
constexpr size_t kMostAddedOps = 1500;
constexpr std::array kNumbers{1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 7, 8, 8, 16, 32, 32, 64, 128};

size_t sizeOf(const LoopNest& nest) {
  size_t ops = 0;
  ir::walk(nest.body(), [&](const ir::Op&) { ops++; });
  return ops;
}

class Drawing {
 public:
  Drawing(LoopNest& nest, uint64_t seed)
      : random_(seed), nest_(nest), scheduler_(nest, [this](std::span<const int> options) { return pick(options); }) {}

  Schedule draw() {
    Scheduler::Mark start = scheduler_.mark();
    if (percent(45) || !followRules()) {
      for (size_t steps = 1 + below(kMostSteps); steps > 0; steps--) addStep(/*mustLower=*/percent(85));
    } else if (percent(55)) {
      const Schedule ruled = scheduler_.schedule();
      scheduler_.rollBack(std::move(start));
      start = scheduler_.mark();
      vary(ruled);
    }
    Schedule drawn = scheduler_.schedule();
    scheduler_.rollBack(std::move(start));
    return drawn;
  }

 private:
  // The standard's distributions differ between libraries, and a seed must mean the same everywhere.
  size_t below(size_t bound) { return random_() % bound; }
  bool percent(size_t chance) { return below(100) < chance; }
  template <typename Range>
  std::ranges::range_value_t<Range> pick(const Range& range) {
    return range[below(range.size())];
  }

  bool followRules() {
    return std::ranges::any_of(rulesFor(nest_.target), [&](Rule rule) {
      Scheduler::Mark start = scheduler_.mark();
      try {
        if (percent(80) && rule(scheduler_)) return true;
      } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): as if the rule had declined
      }
      scheduler_.rollBack(std::move(start));
      return false;
    });
  }

  // About one step in all differs.
  void vary(const Schedule& schedule) {
    for (Step step : schedule) {
      if (below(schedule.size()) == 0) {
        if (percent(30)) continue;
        percent(50) ? addStep(/*mustLower=*/false) : changeWord(step);
      }
      tryStep(step, SIZE_MAX, /*mustLower=*/false);
    }
    if (percent(50)) addStep(/*mustLower=*/true);
  }

  void changeWord(Step& step) {
    const Step other = stepOf(*std::ranges::find(stepKinds(), step.name, &StepKind::name));
    const size_t common = std::min(step.words.size(), other.words.size());
    if (common == 0) return;
    const size_t place = below(common);
    // Later steps know the loops by their names.
    if (other.words[place] != nest_.unusedName("r")) step.words[place] = other.words[place];
  }

  // Tries one kind several times, so that those which few arguments fit get their share.
  void addStep(bool mustLower) {
    const size_t mostOps = sizeOf(nest_) + kMostAddedOps;
    StepKind kind;
    for (int tries = 0; tries < kTriesForAStep; tries++) {
      if (tries % 5 == 0) kind = pick(stepKinds());
      if (tryStep(stepOf(kind), mostOps, mustLower)) return;
    }
  }

  bool tryStep(const Step& step, size_t mostOps, bool mustLower) {
    Scheduler::Mark before = scheduler_.mark();
    if (!scheduler_.apply(step)) return false;
    if (sizeOf(nest_) <= mostOps && (!mustLower || lowers())) return true;
    scheduler_.rollBack(std::move(before));
    return false;
  }

  bool lowers() {
    Scheduler::Mark before = scheduler_.mark();
    bool lowered = true;
    try {
      lowerBindings(nest_);
    } catch (const Refusal&) {
      lowered = false;
    }
    scheduler_.rollBack(std::move(before));
    return lowered;
  }

  Step stepOf(const StepKind& kind) {
    Step step{std::string(kind.name)};
    bool isLeftOut = false;
    for (std::string word : splitWords(kind.usage)) {
      if (word.starts_with('[')) isLeftOut = percent(35);
      const bool endsGroup = word.ends_with(']');
      const bool repeats = word.find("...") != std::string::npos;
      std::erase_if(word, [](char c) { return c == '[' || c == ']' || c == '.'; });
      for (bool more = !isLeftOut; more; more = repeats && percent(35)) step.words.push_back(wordOf(word, step));
      isLeftOut &= !endsGroup;
    }
    return step;
  }

  std::string wordOf(std::string placeholder, const Step& step) {
    if (placeholder == "LOOP") return loopFor(step);
    if (placeholder == "ARRAY") return array();
    if (placeholder == "NUMBER") return std::to_string(pick(kNumbers));
    if (placeholder == "NAME") return newName(step);
    std::ranges::replace(placeholder, '|', ' ');
    return pick(splitWords(placeholder));
  }

  // Steps that take several loops mostly want them nested.
  std::string loopFor(const Step& step) {
    std::vector<ir::Op*> loops = nest_.loops();
    const auto isNamed = [&](const ir::Op* loop) { return std::ranges::count(step.words, nameOf(*loop)) != 0; };
    std::vector<ir::Op*> neighbours;
    for (size_t i = 0; i < loops.size(); i++) {
      const bool adjoins = (i > 0 && isNamed(loops[i - 1])) || (i + 1 < loops.size() && isNamed(loops[i + 1]));
      if (adjoins && !isNamed(loops[i])) neighbours.push_back(loops[i]);
    }
    if (!neighbours.empty() && percent(75)) return nameOf(*pick(neighbours));
    // Many want a constant count, as the inner loop of a split has.
    std::vector<ir::Op*> constant = loops;
    std::erase_if(constant, [](const ir::Op* loop) { return !constantCountOf(*loop); });
    if (!constant.empty() && percent(40)) return nameOf(*pick(constant));
    return loops.empty() ? "none" : nameOf(*pick(loops));
  }

  std::string array() {
    std::vector<const ir::Memory*> used;
    ir::walk(nest_.body(), [&](const ir::Op& op) {
      if (op.memory != nullptr) used.push_back(op.memory);
    });
    return used.empty() ? "none" : wordFor(nest_, *pick(used));
  }

  std::string newName(const Step& step) const {
    std::string base = "r";
    while (std::ranges::count(step.words, nest_.unusedName(base)) != 0) base += 'r';
    return nest_.unusedName(base);
  }

  std::mt19937_64 random_;
  LoopNest& nest_;
  Scheduler scheduler_;
};

}  // namespace

Schedule drawSchedule(LoopNest& nest, uint64_t seed) { return Drawing(nest, seed).draw(); }

}  // namespace tornado::passes
