#include "runtime/tuning/search.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

namespace tornado::runtime {
namespace {

// A rival wins if its median is below the best's least time by this factor. Of two that are equally fast, noise alone
// then favours the rival less than once in 60 times.
constexpr double kLeastGain = 0.98;
constexpr size_t kRounds = 9;
// Long runs vary less, and cost more.
constexpr size_t kRoundsOfLongRuns = 5;
constexpr int64_t kLongRunNanos = 50'000'000;
constexpr double kHopeless = 1.25;

std::string schedulesOf(const Candidate& candidate) {
  std::string text;
  for (const passes::NestReport& nest : candidate.nests()) text += toString(nest.schedule) + '\n';
  return text;
}

double medianOf(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

class Search {
 public:
  Search(Bench& bench, int64_t deadline, const std::function<void(const SearchState&)>& progress)
      : bench_(bench), deadline_(deadline), progress_(progress) {}

  SearchState run(std::unique_ptr<Candidate> first, std::span<const int> nests) {
    seen_.insert(schedulesOf(*first));
    state_.best = std::move(first);
    for (size_t known = 0; std::exchange(known, seen_.size()) != seen_.size();) {
      // Rules make their weightiest decisions first, so every nest gets its turn at those before time runs out.
      for (size_t place = 0, more = 1; std::exchange(more, 0) != 0; place++) {
        for (const int nest : nests) {
          if (place >= state_.best->nests()[nest].decisions.size() || state_.isCutShort) continue;
          more++;
          vary(nest, place);
        }
      }
    }
    return std::move(state_);
  }

 private:
  bool hasTime() {
    state_.isCutShort = bench_.now() >= deadline_;
    return !state_.isCutShort;
  }

  void vary(int nest, size_t place) {
    std::vector<passes::Decisions> decisions;
    for (const passes::NestReport& each : state_.best->nests()) decisions.push_back(each.decisions);
    passes::Decision& decision = decisions[nest][place];
    const int taken = decision.taken;
    std::vector<std::unique_ptr<Candidate>> rivals;
    for (const int option : decision.options) {
      if (option == taken) continue;
      if (!hasTime()) return;
      decision.taken = option;
      std::unique_ptr<Candidate> rival = bench_.schedule(decisions);
      if (rival && seen_.insert(schedulesOf(*rival)).second) rivals.push_back(std::move(rival));
    }
    bench_.build(rivals);
    for (std::unique_ptr<Candidate>& rival : rivals) {
      if (wins(*rival)) state_.best = std::move(rival);
      if (state_.isCutShort) return;
      state_.tried++;
      progress_(state_);
    }
  }

  // The two take turns, so that whatever else the machine does meanwhile slows both.
  bool wins(Candidate& rival) {
    if (!hasTime() || !rival.time()) return false;  // the first run loads the kernel
    std::vector<double> old;
    std::vector<double> fresh;
    for (size_t rounds = kRounds; old.size() < rounds;) {
      if (!hasTime()) return false;
      const std::optional<int64_t> oldTime = state_.best->time();
      const std::optional<int64_t> freshTime = rival.time();
      if (!oldTime || !freshTime) return false;
      if (old.empty() && *oldTime > kLongRunNanos) rounds = kRoundsOfLongRuns;
      old.push_back(static_cast<double>(*oldTime));
      fresh.push_back(static_cast<double>(*freshTime));
      state_.nanos = static_cast<int64_t>(medianOf(old));

      const double least = std::ranges::min(old);
      const size_t losses = std::ranges::count_if(fresh, [&](double time) { return time >= kLeastGain * least; });
      if (losses > rounds / 2 || (old.size() > 1 && std::ranges::min(fresh) > kHopeless * least)) return false;
    }
    state_.speedUp *= medianOf(old) / std::max(medianOf(fresh), 1.0);
    state_.nanos = static_cast<int64_t>(medianOf(fresh));
    return true;
  }

  Bench& bench_;
  int64_t deadline_;
  const std::function<void(const SearchState&)>& progress_;
  SearchState state_;
  std::set<std::string> seen_;
};

}  // namespace

SearchState search(Bench& bench, std::unique_ptr<Candidate> first, std::span<const int> nests, int64_t deadline,
                   const std::function<void(const SearchState&)>& progress) {
  return Search(bench, deadline, progress).run(std::move(first), nests);
}

}  // namespace tornado::runtime
