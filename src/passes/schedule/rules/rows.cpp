#include "passes/schedule/rules/rows.h"

#include <algorithm>
#include <bit>

#include "passes/analysis/accumulators.h"
#include "passes/analysis/variance.h"
#include "passes/arithmetic/fast_math.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/rules/row_traffic.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using ir::Value;
using Names = std::vector<std::string>;
using steps::mostIterationsOf;
using enum ir::Opcode;

constexpr int kGroupThreads = 256;
constexpr int kSmallTeam = 8;  // whose runs fill a cache line
constexpr int kStagingBytes = 40 << 10;
constexpr int64_t kShortestWalk = 32;
constexpr int kHeavyWeight = 40;  // of an iteration whose copies would make long code

int divideUp(int64_t number, int divisor) { return static_cast<int>((number + divisor - 1) / divisor); }
int powerOfTwoFrom(int64_t number) {
  return static_cast<int>(std::bit_ceil<uint64_t>(std::min<int64_t>(number, 1 << 20)));
}

// Otherwise neighbouring threads take neighbouring rows, and all read the same element of what those have in common.
bool goesAlong(const RowTraffic& traffic) { return traffic.along > 0 && traffic.along >= traffic.across; }

// A loop that is worth sharing among threads.
struct Walk {
  std::string name;
  RowTraffic traffic;
  int64_t length = 0;
  bool hasChain = false;  // carried values that must stay in order
};

class RowSharer {
 public:
  RowSharer(Scheduler& scheduler, const std::vector<Op*>& band)
      : scheduler_(scheduler), nest_(scheduler.nest), outer_(namesOf(band)), row_(outer_.back()) {
    outer_.pop_back();
    for (const Op* loop : band) allRows_ *= static_cast<double>(nest_.expectedCount(*loop));
  }

  bool run() {
    postponeChecks();
    exposeRecurrences();
    if (!isWorthwhile()) return false;
    prepare();
    const std::vector<Walk> walks = findWalks();
    // What has to go into shared memory may not fit, which only trying shows.
    if (!attempt([&] { return shareWhole(walks); })) {
      chooseGroup(walks);
      while (!attempt([&] { return shareInSteps(walks); })) {
        if (fits_ || rows_ == 1) return false;
        setRows(rows_ / 2);
      }
    }
    for (const std::string& name : preloaded_) scheduler_.apply("preload", name);
    return std::ranges::all_of(outer_,
                               [&](const std::string& name) { return scheduler_.apply("bind", name, "groups"); });
  }

 private:
  Op& row() const { return nest_.loop(row_); }
  RowTraffic trafficOf(const std::string& name) const { return rules::trafficOf(nest_, row(), nest_.loop(name)); }
  // Too few for a thread each to hide the latency of memory.
  bool hasFewRows() const { return allRows_ <= 1.0 * kGroupThreads * nest_.target.processors; }

  // Takes the steps back unless they end in a team that fits.
  bool attempt(const std::function<bool()>& shareLoops) {
    Scheduler::Mark start = scheduler_.mark();
    sharing_.clear();
    preloaded_.clear();
    const bool hasTeam = shareLoops() && scheduler_.apply("team", row_, rows_, threads_, sharing_);
    fits_ = !hasTeam || fitsSharedMemory(nest_.version.kernel, {.sharedBytes = nest_.target.sharedBytes});
    if (!hasTeam || !fits_) scheduler_.rollBack(std::move(start));
    return hasTeam && fits_;
  }

  // A team is at most a warp.
  void setRows(int rows) {
    rows_ = rows;
    threads_ = std::min(kGroupThreads, rows * kWarpThreads);
  }

  void chooseGroup(const std::vector<Walk>& walks) {
    const auto wantsManyRows = [](const Walk& walk) {
      return walk.hasChain || walk.traffic.common > 0 || walk.traffic.along < walk.traffic.own() ||
             walk.length < int64_t{kWarpThreads} * kRun;
    };
    int rows = std::ranges::any_of(walks, wantsManyRows) ? scheduler_.choose({32, 16, 8}) : kSmallTeam;
    int64_t privateBytes = 0;
    for (const ir::Memory* array : writtenIn(row().body()))
      privateBytes += array->isGlobal() ? 0 : int64_t{array->length} * array->element.bytes();
    while (rows > 1 && rows * privateBytes > kStagingBytes) rows /= 2;
    setRows(std::min(rows, powerOfTwoFrom(nest_.expectedCount(row()))));
    // With nothing of their own to read, the more rows there are the better they share what they have in common.
    const auto onlyComputes = [](const Walk& walk) { return walk.traffic.own() == 0; };
    if (rows_ == kWarpThreads && privateBytes == 0 && std::ranges::all_of(walks, onlyComputes)) {
      threads_ = nest_.target.groupThreads >= 2 * kGroupThreads ? 2 * kGroupThreads : kGroupThreads;
      rows_ = threads_ / kRun;
    }
  }

  void postponeChecks() {
    const std::span<Op* const> work = workOf(row());
    const auto first = std::ranges::find_if(work, [](const Op* op) { return steps::canFault(*op); });
    if (first != work.end() && (*first)->code == For && writtenIn((*first)->body()).empty() &&
        nest_.countOnHost(**first) != nullptr && nest_.expectedCount(**first) >= kShortestWalk) {
      scheduler_.apply("postpone", nameOf(**first));
    }
  }

  void exposeRecurrences() {
    std::vector<Op*> loops = loopsIn(row().body());
    std::erase_if(loops, [&](const Op* loop) {
      return loop->is(&attr::For::isIndependent) || nest_.expectedCount(*loop) < kShortestWalk ||
             std::ranges::none_of(
                 workOf(*loop), [](const Op* op) { return op->code == Store && op->memory->isGlobal(); }) ||
             !loopsIn(loop->body()).empty();
    });
    for (const std::string& name : namesOf(loops)) scheduler_.apply("carry", name);
  }

  // The outermost loops that are independent and long enough. Adds up the work in them, and the rest.
  void findWalks(const ir::Region& region, double trips, std::vector<Walk>& walks) {
    constexpr int64_t kLargestBlock = 64;
    for (Op* op : region.ops) {
      const int64_t length = op->code == For ? nest_.expectedCount(*op) : op->code == Loop ? kShortestWalk : 1;
      // Nothing can be shared after a check.
      if (steps::canFault(*op)) return;
      if (op->is(&attr::For::isIndependent) && length >= kSmallTeam) {
        const RowTraffic traffic = rules::trafficOf(nest_, row(), *op);
        if (length * traffic.innerTrips >= kShortestWalk &&
            (traffic.blocks == 0 || traffic.innerTrips <= kLargestBlock)) {
          walks.push_back({nameOf(*op), traffic, length, !onlyAccumulates(*op, nest_.allows.reassociate)});
          sharedWork_ += trips * static_cast<double>(length * traffic.innerTrips) * weightOf(workOf(*op));
          continue;
        }
      }
      serialWork_ += trips;
      for (const ir::Region& nested : op->regions) findWalks(nested, trips * static_cast<double>(length), walks);
    }
  }

  std::vector<Walk> findWalks() {
    std::vector<Walk> walks;
    findWalks(row().body(), 1, walks);
    return walks;
  }

  bool isWorthwhile() {
    constexpr int kHeavyMap = 16;
    const std::vector<Walk> walks = findWalks();
    const auto any = [&](const auto& test) {
      return std::ranges::any_of(walks, [&](const Walk& walk) { return test(walk.traffic); });
    };
    // Only one thread in eight is an owner.
    if (walks.empty() || (!hasFewRows() && serialWork_ > sharedWork_)) return false;
    if (any([](const RowTraffic& traffic) { return traffic.along + traffic.blocks > 0; })) return true;
    return hasFewRows() && any([&](const RowTraffic& traffic) {
             return traffic.across + traffic.scattered > 0 ||
                    traffic.mapWeight > kHeavyMap * std::max(traffic.chainWeight, 1);
           });
  }

  // Rows from several batches fill a group, unless each batch has operands that its rows share.
  void joinShortBatches() {
    constexpr int64_t kFewRows = 128;
    while (!outer_.empty() && nest_.expectedCount(row()) < kFewRows && nest_.expectedCount(row()) % kWarpThreads != 0) {
      Op& batch = nest_.loop(outer_.back());
      const Variance variance(batch.body().ops, {ir::counterOf(batch), ir::counterOf(row())});
      const auto tellsThemApart = [&](const Op& op) {
        return op.code == For ? variance.ofControl(op) != 0 : op.code == Load && variance.of(op.operands[0]) == 1;
      };
      const bool staysApart = nest_.expectedCount(row()) >= kSmallTeam && ir::contains(row(), tellsThemApart);
      if (staysApart || !scheduler_.apply("collapse", outer_.back(), row_)) return;
      row_ = outer_.back();
      outer_.pop_back();
    }
  }

  void prepare() {
    joinShortBatches();
    for (const Walk& walk : findWalks()) {
      std::vector<Op*> loops = nest_.around(nest_.loop(walk.name));
      loops.erase(loops.begin(), std::ranges::find(loops, &row()) + 1);
      loops.push_back(&nest_.loop(walk.name));
      std::erase_if(loops, [](const Op* loop) { return loop->code != For || ir::beginOf(*loop)->is(0); });
      for (const std::string& name : namesOf(loops)) scheduler_.apply("cap", name);
      scheduler_.apply("hoist", walk.name);
    }
    scheduler_.apply("align");
    nest_.simplify();
  }

  // The loops that a step makes.
  template <typename... Words>
  Names madeBy(const Words&... words) {
    const Names before = namesOf(nest_.loops());
    scheduler_.apply(words...);
    Names made = namesOf(nest_.loops());
    std::erase_if(made, [&](const std::string& name) { return std::ranges::count(before, name) != 0; });
    return made;
  }

  std::string deal(const std::string& name, const char* sharing, int members, int width, int runs) {
    std::string member = nest_.unusedName(name + "_member");
    if (scheduler_.apply("deal", name, member, members, width, runs))
      sharing_.insert(sharing_.end(), {sharing, member});
    return member;
  }

  // Gives the loop over the members.
  std::string deal(const std::string& name) {
    constexpr int kUsualElements = 16;
    const Op& loop = nest_.loop(name);
    const RowTraffic traffic = trafficOf(name);
    const std::optional<int> most = mostIterationsOf(loop);
    const bool isNested = !loopsIn(loop.body()).empty();
    const bool isAlong = goesAlong(traffic);
    int members = threads_ / rows_;
    int width = isNested ? 1 : std::min(kRun, 4 * kRun / traffic.widestBytes);
    if (isAlong) {
      width = std::min(width, traffic.alignment);
      // A stretch that is not aligned touches one more sector than it fills, so it had better be long.
      if (width == 1 || width * traffic.widestBytes < 2 * kRun) members = kWarpThreads;
    }
    const int64_t length = most.value_or(nest_.expectedCount(loop));
    members = std::min(members, std::max(kSmallTeam, powerOfTwoFrom(length)));
    while (width > 1 && int64_t{members} * width > length) width /= 2;
    const int passes = std::max(1, rows_ * members / threads_);
    int runs =
        std::min(divideUp(length, members * width), most ? INT32_MAX : std::max(1, kUsualElements / width / passes));
    if (isNested || weightOf(workOf(loop)) > kHeavyWeight) {
      runs = 1;
    } else {
      bytesInFlight_ += passes * width * runs * traffic.loadedBytes;
    }
    std::string member = deal(name, isAlong ? "along" : "across", members, width, runs);
    if (most && runs == 1 && !isNested && nest_.find(name) != nullptr) scheduler_.apply("unroll", name, 2);
    return member;
  }

  void copyCommon(const std::string& name, bool isPadded) {
    const Names words{name, nest_.unusedName(name + "_common"), row_, "common", "padded"};
    for (const std::string& copy : madeBy("buffer", Names(words.begin(), words.end() - (isPadded ? 0 : 1)))) {
      const int most = mostIterationsOf(nest_.loop(copy)).value_or(threads_);
      const int members = std::min(threads_, powerOfTwoFrom(most));
      deal(copy, "once", members, 1, std::min(divideUp(most, members), 2 * kRun));
    }
  }

  // The owners read runs of what the others have staged.
  void unrollChain(const std::string& name) {
    constexpr int kUnrolledWeight = 32;
    const Op& chain = nest_.loop(name);
    if (!loopsIn(chain.body()).empty() || weightOf(workOf(chain)) > kHeavyWeight) return;
    const int copies = std::max(1, kUnrolledWeight / weightOf(workOf(chain)));
    const bool isWhole = ir::endOf(chain)->isConstant();
    const std::string element = nest_.unusedName(name + "_element");
    if (scheduler_.apply("split", name, element, kRun, "peel") && scheduler_.apply("unroll", element))
      scheduler_.apply("unroll", name, isWhole ? copies : std::min(copies, kRun));
    if (nest_.find(element + "_rest") != nullptr) scheduler_.apply("unroll", element + "_rest", 1);
  }

  // Gives the loops that are no longer on the chain.
  Names leaveChain(const std::string& name) {
    const Op& loop = nest_.loop(name);
    if (onlyAccumulates(loop, true)) adviseFastMath("reordering", nextValuesOf(loop).front()->op->location);
    const MemorySet older = writtenIn(row().body());
    const Names parts = madeBy("distribute", name, nest_.unusedName(name + "_map"), nest_.unusedName(name + "_after"));
    stagedBytes_ = 0;
    for (const ir::Memory* array : writtenIn(row().body()))
      stagedBytes_ += older.contains(array) ? 0 : array->length * array->element.bytes();
    Names parallel;
    std::ranges::copy_if(parts, std::back_inserter(parallel), [&](const std::string& part) {
      const std::vector<Op*> around = nest_.around(nest_.loop(part));
      return around == nest_.around(nest_.loop(name));
    });
    unrollChain(name);
    return parallel;
  }

  // Rows that several loops visit stay in registers, if they fit.
  bool shareWhole(const std::vector<Walk>& walks) {
    constexpr int kFewElements = 32;
    constexpr int kMostRuns = 64;
    constexpr int kMostBytes = 512;  // of a row, in one thread
    constexpr int kMostWeight = 12'000;
    if (walks.size() < 2 || std::ranges::any_of(walks, [&](const Walk& walk) {
          return walk.traffic.along < walk.traffic.own() || walk.traffic.innerTrips > 1 ||
                 nest_.around(nest_.loop(walk.name)) != nest_.around(nest_.loop(walks[0].name)) ||
                 std::abs(walk.length - walks.back().length) > 1;
        })) {
      return false;
    }
    const int64_t length = std::ranges::max_element(walks, {}, &Walk::length)->length;
    int members = kSmallTeam;
    int width = kRun;
    int bytes = ir::kI32.bytes();
    for (const Walk& walk : walks) {
      width = std::min({width, walk.traffic.alignment, 4 * kRun / walk.traffic.widestBytes});
      bytes = std::max(bytes, walk.traffic.widestBytes);
    }
    while (members < kWarpThreads && (width == 1 || length > int64_t{members} * kFewElements)) members *= 2;
    const int runs = divideUp(length, members * width);
    if (runs > kMostRuns || runs * width * bytes > kMostBytes || runs * width * weightOf(workOf(row())) > kMostWeight ||
        scheduler_.choose({1, 0}) == 0) {
      return false;
    }
    return keepRows(walks, members, width, runs);
  }

  bool keepRows(const std::vector<Walk>& walks, int members, int width, int runs) {
    for (const Walk& walk : walks) {
      if (!scheduler_.apply("cap", walk.name, members * width * runs)) return false;
    }
    nest_.simplify();
    Names alike;
    for (const Walk& walk : walks) {
      if (ir::endOf(nest_.loop(walk.name)) == ir::endOf(nest_.loop(walks.back().name))) alike.push_back(walk.name);
    }
    if (!scheduler_.apply("keep", alike)) return false;
    int mostStaged = 0;
    Names parts;
    for (const Walk& walk : walks) {
      std::ranges::copy(walk.hasChain ? leaveChain(walk.name) : Names{walk.name}, std::back_inserter(parts));
      mostStaged = std::max(mostStaged, walk.hasChain ? stagedBytes_ : 0);
    }
    for (const std::string& part : parts) deal(part, "along", members, width, runs);
    for (rows_ = threads_ / members; rows_ * mostStaged > kStagingBytes && threads_ > kWarpThreads; rows_ /= 2)
      threads_ /= 2;
    return rows_ * mostStaged <= kStagingBytes && rows_ >= kRun;
  }

  // How many iterations a group takes between two barriers.
  int stepFor(const Walk& walk) {
    constexpr int kBlockBytes = 320;  // of a row, in a step
    constexpr int kUsualBytes = 1024;
    constexpr int kGroupsToFill = 2;  // a multiprocessor
    const RowTraffic& traffic = walk.traffic;
    if (traffic.innerTrips > 1) {
      const int fitting =
          traffic.blocks > 0 ? powerOfTwoFrom((kBlockBytes / traffic.blockBytes) + 1) / 2 : kWarpThreads;
      return std::clamp(fitting, kSmallTeam, kWarpThreads);
    }
    int staged = 0;
    for (const Value* value : nest_.loop(walk.name).results) staged += walk.hasChain ? value->type.bytes() : 0;
    // Few groups must each have more in flight.
    const bool hasFewGroups = allRows_ < 1.0 * rows_ * kGroupsToFill * nest_.target.processors;
    const int bytes = std::max({traffic.loadedBytes, staged, 4});
    int step = powerOfTwoFrom(((hasFewGroups || bytes > 4 ? kUsualBytes : kUsualBytes / 2) / bytes) + 1) / 2;
    step = step * scheduler_.choose({2, 1}) / 2;
    return std::clamp(std::min(step, powerOfTwoFrom(walk.length)), kWarpThreads, kGroupThreads);
  }

  bool shareInSteps(const std::vector<Walk>& walks) {
    for (const Walk& walk : walks) shareInSteps(walk);
    return true;
  }

  void shareInSteps(const Walk& walk) {
    const RowTraffic& traffic = walk.traffic;
    if (!walk.hasChain && traffic.common + traffic.blocks + traffic.revisits == 0 &&
        (goesAlong(traffic) || nest_.loop(walk.name).results.empty())) {
      deal(walk.name);
      return;
    }
    // What is staged may not fit, which only trying shows.
    for (int step = stepFor(walk);; step /= 2) {
      Scheduler::Mark start = scheduler_.mark();
      const size_t shared = sharing_.size();
      stagedBytes_ = 0;
      shareInSteps(walk, step);
      if (step <= kSmallTeam || rows_ * stagedBytes_ <= kStagingBytes) return;
      scheduler_.rollBack(std::move(start));
      sharing_.resize(shared);
      std::erase(preloaded_, walk.name);
    }
  }

  void shareInSteps(const Walk& walk, int step) {
    constexpr int kMostBytesInFlight = 160;
    const RowTraffic& traffic = walk.traffic;
    const std::string inner = nest_.unusedName(walk.name + walk.name.substr(0, 1));
    if (!scheduler_.apply("split", walk.name, inner, step, "short")) return;
    bytesInFlight_ = 0;
    const Variance byRow(row().body().ops, {ir::counterOf(row())});
    const bool isForSomeRows = std::ranges::any_of(
        nest_.around(nest_.loop(inner)), [&](const Op* op) { return op->code == If && byRow.ofControl(*op) != 0; });
    if (traffic.common > 0 && !isForSomeRows) copyCommon(inner, traffic.along > 0 && traffic.innerTrips > 1);
    if (traffic.blocks + traffic.revisits > 0) {
      for (const std::string& copy : madeBy("buffer", inner, nest_.unusedName(inner + "_own"), row_, "own")) deal(copy);
    }
    if (walk.hasChain) {
      for (const std::string& part : leaveChain(inner)) deal(part);
    } else {
      foldPartials(walk.name, deal(inner));
    }
    // Bytes are unpacked as soon as they are loaded, which waits for them.
    if (bytesInFlight_ <= kMostBytesInFlight && walk.length > step && traffic.narrowestBytes > 1)
      preloaded_.push_back(walk.name);
  }

  // Leaves the combining of the members' results until the end of the walk.
  void foldPartials(const std::string& walk, const std::string& members) {
    if (nest_.find(members) == nullptr || nest_.loop(members).results.empty()) return;
    const bool isAlong = sharing_[sharing_.size() - 2] == "along";
    const std::string start = nest_.unusedName(walk + "_start");
    const std::string end = nest_.unusedName(walk + "_end");
    if (!scheduler_.apply("partition", walk, members, start, end)) return;
    sharing_.push_back(start);
    // Shuffles do not reach across warps, so there the owners combine.
    if (isAlong) sharing_.push_back(end);
  }

  Scheduler& scheduler_;
  LoopNest& nest_;
  Names outer_;  // the band's other loops
  std::string row_;
  double allRows_ = 1;
  double sharedWork_ = 0;
  double serialWork_ = 0;
  int rows_ = 1;  // in a group
  int threads_ = kGroupThreads;
  bool fits_ = true;       // the last attempt, as far as shared memory goes
  int bytesInFlight_ = 0;  // that a thread loads in a step
  int stagedBytes_ = 0;    // for a row, by the chain that was last taken apart
  Names sharing_;          // the words for `team`
  Names preloaded_;
};

}  // namespace

bool shareRows(Scheduler& scheduler) {
  const LoopNest& nest = scheduler.nest;
  const std::vector<Op*> band = nest.band();
  const auto isRectangular = [&](const Op* loop) { return nest.countOnHost(*loop) != nullptr; };
  return !band.empty() && !loopsIn(band.back()->body()).empty() && (nest.hasFreeOrder() || band.size() == 1) &&
         !reducesOrScans(nest.version.kernel) && std::ranges::all_of(band, isRectangular) &&
         RowSharer(scheduler, band).run();
}

bool shareSegments(Scheduler& scheduler) {
  const std::vector<Op*> band = scheduler.nest.band();
  if (band.size() != 1) return false;
  const std::vector<Op*> loops = loopsIn(band[0]->body());
  return !loops.empty() && !loops[0]->results.empty() && ir::beginOf(*loops[0])->producer(Load) != nullptr &&
         scheduler.apply("segments", nameOf(*band[0]), nameOf(*loops[0]));
}

}  // namespace tornado::passes::rules
