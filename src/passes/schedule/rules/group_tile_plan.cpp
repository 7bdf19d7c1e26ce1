#include "passes/schedule/rules/group_tile_plan.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "ir/loops.h"
#include "passes/schedule/arguments.h"
#include "passes/schedule/rules/gpu_band.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using enum ir::Opcode;

// Costs, in the time of one thread's multiplication.
constexpr double kSectorCost = 256;
constexpr double kSharedLoadCost = 2;
constexpr double kThreadCost = 40;  // of finding its place

constexpr int kLeastThreads = 64;
constexpr int kFewCopies = 16;
constexpr int kRegisterBytes = 256;  // for what a thread's copies carry
constexpr int kWideBytes = 16;
constexpr size_t kMostTiledLoops = 3;
constexpr int64_t kLeastTrips = 16;
constexpr int64_t kLargestWindow = 512;  // iterations of the loops within a slab

bool isStageable(const Stream& stream, const MemorySet& written) {
  return stream.first->code == Load && !written.contains(&stream.memory());
}

// Of a loop of the band.
struct Extent {
  int threads = 1;
  int copies = 1;
  int size() const { return threads * copies; }
};

// A stream, and what is settled about it before any shape is tried.
struct Traffic {
  Stream stream;
  double trips = 1;
  bool isReused = false;
  bool isStaged = false;
  const Op* site = nullptr;  // the loop in whose slabs it is staged; null for once
};

class Planner {
 public:
  explicit Planner(Scheduler& scheduler) : scheduler_(scheduler), nest_(scheduler.nest), band_(nest_.band()) {
    for (const Op* loop : nest_.loops()) {
      counts_[loop] = std::max<int64_t>(nest_.expectedCount(*loop), 1);
      if (std::ranges::count(band_, loop) == 0 && isShort(nest_, *loop)) unrolled_.push_back(loop);
    }
    for (const Op* loop : band_) iterations_ *= static_cast<double>(counts_[loop]);
    for (Stream& stream : streamsOf(nest_.version)) {
      const double trips = tripsOf(nest_, stream, band_);
      traffic_.push_back({std::move(stream), trips});
    }
    orderBand();
    chooseStaged();
    measureWork(nest_.band().back()->body(), 1);
  }

  std::optional<GroupTilePlan> run() {
    if (std::ranges::none_of(traffic_, &Traffic::isStaged)) return std::nullopt;
    mostThreads_ = std::min(scheduler_.choose({256, 128}), nest_.target.groupThreads);
    chooseCopyLimits();
    tile_.resize(band_.size());
    search(band_.size(), 1, 1);
    if (best_.empty()) return std::nullopt;
    tile_ = best_;
    stageWindowsOnce();
    GroupTilePlan plan;
    for (size_t i = 0; i < band_.size(); i++) plan.sides.push_back(sideOf(i));
    plan.stages = stages();
    plan.residentGroups = residentGroups();
    plan.reusesAll =
        std::ranges::all_of(traffic_, [](const Traffic& each) { return each.isReused || each.trips < kLeastTrips; }) &&
        std::ranges::any_of(traffic_, [&](const Traffic& each) {
          return each.isReused && each.isStaged && each.stream.strideAlong(x()) != 0;
        });
    return plan;
  }

 private:
  const Op& x() const { return *band_.back(); }
  bool isBand(const Op& loop) const { return std::ranges::count(band_, &loop) != 0; }
  const Extent* extentOf(const Op& loop) const {
    const auto found = std::ranges::find(band_, &loop);
    return found != band_.end() ? &tile_[found - band_.begin()] : nullptr;
  }

  // What is staged is fetched in its own order, so only the other streams have a say in which loop goes along x.
  void orderBand() {
    const MemorySet written = writtenIn(nest_.body());
    std::vector<Stream> direct;
    for (const Traffic& each : traffic_) {
      if (!isStageable(each.stream, written)) direct.push_back(each.stream);
    }
    const auto along = std::ranges::find(band_, &loopAlongX(nest_, band_, direct));
    std::rotate(along, along + 1, band_.end());
  }

  // The outermost loop around the stream that moves it, and within which all loops are small and fixed.
  const Op* siteOf(const Stream& stream) const {
    const Op* site = nullptr;
    int64_t window = 1;
    for (size_t i = stream.motions.size(); i-- > 0;) {
      const Op& loop = *stream.motions[i].loop;
      if (isBand(loop)) break;
      if (stream.motions[i].stride == 0) continue;
      site = &loop;
      window *= counts_.at(&loop);
      if (window > kLargestWindow || !hasSteadyBounds(nest_, loop)) break;
    }
    return site;
  }

  // A stream is staged if a tile uses each element several times, or if threads would read it across its rows.
  void chooseStaged() {
    constexpr int kTrialSize = 16;
    constexpr double kLeastReuse = 6;
    const MemorySet written = writtenIn(nest_.body());
    for (Traffic& each : traffic_) {
      const Stream& stream = each.stream;
      if (!isStageable(stream, written)) continue;
      double uses = stream.accesses * each.trips;
      const bool isFrequent = uses >= kLeastTrips;
      const auto size = [&](const Op& loop) {
        const int64_t most = band_.size() == 1 ? kTrialSize * kTrialSize : kTrialSize;
        return isBand(loop) ? std::min(counts_.at(&loop), most) : counts_.at(&loop);
      };
      for (const Op* loop : band_) uses *= static_cast<double>(size(*loop));
      const Stream::Reach reach = stream.reach(size);
      const int bytes = stream.memory().element.bytes();
      const bool isAcross =
          stream.strideAlong(x()) * bytes > kWideBytes && reach.run >= kTrialSize / 2.0 &&
          (stream.accesses * each.trips >= kLeastReuse ||
           std::ranges::count(band_, 1, [&](const Op* loop) { return stream.strideAlong(*loop); }) != 0);
      each.isReused = isFrequent && uses >= kLeastReuse * reach.elements;
      each.isStaged = isAcross || each.isReused;
      each.site = siteOf(stream);
      // What no inner loop moves can stay in a register.
      each.isStaged &= each.site != nullptr || each.trips == 1;
    }
    // A small window needs no slabs.
    constexpr int64_t kSmallWindow = 64;
    const auto windowOf = [&](const Traffic& each) {
      return each.stream.reach([&](const Op& loop) { return isBand(loop) ? 1 : counts_.at(&loop); }).elements;
    };
    std::map<const Op*, bool> needsSlabs;
    for (const Traffic& each : traffic_) {
      if (!each.isStaged || each.site == nullptr) continue;
      const bool isReread = std::ranges::any_of(each.stream.motions, [&](const Stream::Motion& motion) {
        return !isBand(*motion.loop) && motion.stride == 0;
      });
      const bool isWindow = isReread || std::ranges::count(unrolled_, each.site) != 0 || band_.size() == 1 ||
                            !loopsIn(each.site->body()).empty();
      needsSlabs[each.site] |= !isWindow || windowOf(each) > kSmallWindow || !hasSteadyBounds(nest_, *each.site);
    }
    for (Traffic& each : traffic_) each.site = needsSlabs[each.site] ? each.site : nullptr;
  }

  void measureWork(const ir::Region& region, double trips) {
    for (Op* op : region.ops) {
      const bool isIndexing = op->is(&attr::Arithmetic::neverOverflows);
      if (op->isPure() && !isIndexing) work_ += trips * weightOf({{op}});
      canJam_ &= op->code != Loop && (op->memory == nullptr || op->memory->isGlobal());
      if (op->code == For) {
        int bytes = 0;
        for (const ir::Value* result : op->results) bytes += result->type.bytes();
        carriedBytes_ = std::max(carriedBytes_, bytes);
        if (loopsIn(op->body()).empty()) innerWeight_ = std::max(innerWeight_, weightOf(workOf(*op)));
      }
      for (const ir::Region& nested : op->regions)
        measureWork(nested, op->code == For ? trips * static_cast<double>(counts_.at(op)) : trips);
    }
  }

  // Copies take registers, and leave fewer threads to fill the GPU with.
  void chooseCopyLimits() {
    constexpr int kLightWork = 30;
    constexpr int kMostWeight = 1000;
    constexpr double kThreadsToFill = 1024;  // a multiprocessor
    const int operands = static_cast<int>(std::ranges::count_if(traffic_, &Traffic::isStaged));
    isProduct_ = reusesBothWays(nest_);
    if (!canJam_) return;
    if (isProduct_) {
      mostCopies_ =
          operands <= 2 && carriedBytes_ <= 4 && innerWeight_ <= kLightWork ? scheduler_.choose({64, 16}) : 16;
    } else {
      const double spare = iterations_ / (kThreadsToFill * nest_.target.processors);
      mostCopies_ = band_.size() > 1 || spare >= 4 ? scheduler_.choose({4, 8, 1}) : 1;
    }
    // A result that is loaded first keeps its address in a register too.
    const MemorySet written = writtenIn(nest_.body());
    if (std::ranges::any_of(traffic_, [&](const Traffic& each) {
          return each.stream.first->code == Load && written.contains(&each.stream.memory());
        }))
      carriedBytes_ += 4;
    while (mostCopies_ > 1 &&
           (mostCopies_ * carriedBytes_ > kRegisterBytes || mostCopies_ * innerWeight_ > 2 * kMostWeight))
      mostCopies_ /= 2;
  }

  bool hasHalo(const Op& loop) const {
    return std::ranges::any_of(traffic_, [&](const Traffic& each) {
      const auto size = [&](int64_t own) {
        return each.stream
            .reach([&](const Op& other) { return &other == &loop ? own
                                                 : isBand(other) ? 1
                                                                 : counts_.at(&other); })
            .elements;
      };
      return each.isStaged && each.stream.strideAlong(loop) != 0 && size(2) < 2 * size(1);
    });
  }

  // Settles the extents of the loops before `place`.
  void search(size_t place, int threads, int copies) {
    constexpr int kMostCopies = 8;
    if (place == 0 || band_.size() - place == kMostTiledLoops) {
      if (threads < kLeastThreads) return;
      if (const double cost = costOf(threads, copies); best_.empty() || cost < leastCost_) {
        leastCost_ = cost;
        best_ = tile_;
      }
      return;
    }
    const Op& loop = *band_[place - 1];
    // Overlapping runs of neighbouring threads would meet in the banks.
    const int most = &loop == &x() && hasHalo(loop) ? 1 : kMostCopies;
    Extent& own = tile_[place - 1];
    for (own.threads = 1; own.threads * threads <= mostThreads_; own.threads *= 2) {
      for (own.copies = 1; own.copies <= most && own.copies * copies <= mostCopies_; own.copies *= 2) {
        if (own.size() <= counts_.at(&loop)) search(place - 1, threads * own.threads, copies * own.copies);
      }
    }
    own = {};
  }

  double sectorsOf(const Stream& stream, const std::function<int64_t(const Op&)>& size) const {
    const Stream::Reach reach = stream.reach(size);
    const double bytes = stream.memory().element.bytes();
    return reach.elements / reach.run * (1 + ((reach.run - 1) * bytes / kSectorBytes));
  }

  int64_t tileSize(const Op& loop) const { return isBand(loop) ? extentOf(loop)->size() : counts_.at(&loop); }

  double costOf(int threads, int copies) const {
    double groups = 1;
    for (size_t i = 0; i < band_.size(); i++)
      groups *= std::ceil(static_cast<double>(counts_.at(band_[i])) / tile_[i].size());
    const double processors = nest_.target.processors;
    // So many copies leave a multiprocessor too few threads to hide their waits, unless each gets a large group.
    constexpr int kBusyThreads = 256;
    if (copies > kFewCopies && groups * threads < processors * kBusyThreads) return HUGE_VAL;

    const int width = std::min(tile_.back().threads, nest_.target.warpThreads);
    double cost = threads * (kThreadCost + (copies * work_));
    for (const Traffic& each : traffic_) {
      // Copies, and the iterations of unrolled loops, share their loads.
      double repeats = each.trips;
      for (const Op* loop : unrolled_) repeats /= each.stream.isIn(*loop) ? static_cast<double>(counts_.at(loop)) : 1;
      const double loads = repeats * each.stream
                                         .reach([&](const Op& loop) -> int64_t {
                                           return isBand(loop)                                ? extentOf(loop)->copies
                                                  : std::ranges::count(unrolled_, &loop) != 0 ? counts_.at(&loop)
                                                                                              : 1;
                                         })
                                         .elements;
      if (each.isStaged) {
        // A warp in which no two threads read the same run takes twice as long.
        const bool isUnshared =
            tile_.back().copies > 1 && width == nest_.target.warpThreads && each.stream.strideAlong(x()) != 0;
        cost += threads * loads * kSharedLoadCost * (isUnshared ? 2 : 1);
        cost += kSectorCost * sectorsOf(each.stream, [&](const Op& loop) { return tileSize(loop); });
        continue;
      }

      cost += kSectorCost * loads * threads / width *
              sectorsOf(each.stream, [&](const Op& loop) { return &loop == &x() ? width : 1; });
    }
    // Below an eighth of the GPU, idle multiprocessors cost more than larger tiles save.
    return groups * cost * (band_.size() > 1 ? std::max(1.0, processors / 8 / groups) : 1);
  }

  GroupTilePlan::Side sideOf(size_t place) const {
    const Op& loop = *band_[place];
    const Extent& own = tile_[place];
    int bytes = 4;
    for (const Traffic& each : traffic_) {
      if (each.isStaged && each.stream.strideAlong(loop) != 0)
        bytes = std::max(bytes, each.stream.memory().element.bytes());
    }
    // Runs pay along x only where they make the stores wide.
    const bool hasWideStores =
        std::ranges::all_of(band_, [&](const Op* other) { return counts_.at(other) % extentOf(*other)->size() == 0; });
    return {nameOf(loop), own.threads, own.copies,
            hasHalo(loop) ? own.copies : std::min(own.copies, kWideBytes / bytes), &loop == &x() && !hasWideStores};
  }

  // Slabs of a loop that slides over the tile would fetch much the same again and again.
  bool slides(const Op& site) const {
    return std::ranges::any_of(traffic_, [&](const Traffic& each) {
      const auto elements = [&](int64_t slab) {
        return each.stream.reach([&](const Op& loop) { return &loop == &site ? slab : tileSize(loop); }).elements;
      };
      return each.isStaged && each.site == &site && elements(2) < 1.5 * elements(1);
    });
  }

  void stageWindowsOnce() {
    constexpr int kMostFetches = 32;
    double elements = 0;
    double bytes = 0;
    bool isWindow = false;
    for (const Traffic& each : traffic_) {
      if (!each.isStaged) continue;
      const auto isFixed = [&](const Stream::Motion& motion) {
        return isBand(*motion.loop) || hasSteadyBounds(nest_, *motion.loop);
      };
      if (!std::ranges::all_of(each.stream.motions, isFixed)) return;
      const double reach = each.stream.reach([&](const Op& loop) { return tileSize(loop); }).elements;
      elements += reach;
      bytes += reach * each.stream.memory().element.widened().bytes();
      isWindow |= each.site != nullptr && slides(*each.site);
    }
    if (!isWindow || elements > kMostFetches * threads() || 2 * bytes > nest_.target.sharedBytes) return;
    for (Traffic& each : traffic_) each.site = nullptr;
  }

  // Some groups compute while others wait at their barriers, unless so few registers would spill.
  int residentGroups() const {
    constexpr int kResidentThreads = 512;
    constexpr int kOperandBytes = 64;
    double bytes = 0;
    bool hasWindow = false;
    for (const Traffic& each : traffic_) {
      if (!each.isStaged || each.site == nullptr) continue;
      const auto size = [&](const Op& loop) { return isBand(loop) ? extentOf(loop)->copies : 1; };
      bytes += each.stream.reach(size).elements * each.stream.memory().element.widened().bytes();
      hasWindow |= !loopsIn(each.site->body()).empty();
    }
    return copies() == 1
               ? 0
               : (bytes <= kOperandBytes && !hasWindow ? kResidentThreads : kResidentThreads * 3 / 4) / threads();
  }

  int copies() const {
    int copies = 1;
    for (const Extent& extent : tile_) copies *= extent.copies;
    return copies;
  }

  int threads() const {
    int threads = 1;
    for (const Extent& extent : tile_) threads *= extent.threads;
    return threads;
  }

  std::vector<GroupTilePlan::Stage> stages() {
    std::vector<const Op*> sites;
    for (const Traffic& each : traffic_) {
      if (each.isStaged && std::ranges::count(sites, each.site) == 0) sites.push_back(each.site);
    }
    // Staging once takes whatever loads of its arrays the slabs have left.
    std::ranges::stable_partition(sites, [](const Op* site) { return site != nullptr; });
    std::vector<GroupTilePlan::Stage> stages;
    for (const Op* site : sites) {
      GroupTilePlan::Stage& stage = stages.emplace_back();
      for (const Traffic& each : traffic_) {
        const std::string word = wordFor(nest_, each.stream.memory());
        if (each.isStaged && each.site == site && std::ranges::count(stage.arrays, word) == 0)
          stage.arrays.push_back(word);
      }
      if (site == nullptr) continue;
      stage.loop = nameOf(*site);
      // Two slabs of each site must fit, with room for padding.
      stage.slab = slabOf(*site, nest_.target.sharedBytes * 3 / 8 / static_cast<int>(sites.size()));
    }
    return stages;
  }

  // Whether a short slab's rows would fill sectors only in part, as they are narrow or start anywhere.
  bool wastesSectors(const Op& site) const {
    return std::ranges::any_of(traffic_, [&](const Traffic& each) {
      const int bytes = each.stream.memory().element.bytes();
      const auto isOdd = [&](const Op* loop) { return each.stream.strideAlong(*loop) * bytes % kSectorBytes != 0; };
      return each.isStaged && each.stream.strideAlong(site) == 1 && bytes <= 4 &&
             (bytes == 1 || std::ranges::any_of(band_, isOdd));
    });
  }

  // Long enough to repay the barrier, and to give each thread a few elements to fetch.
  int slabOf(const Op& site, int mostBytes) {
    constexpr int kFetchesEach = 4;
    int leastSlab = 1;
    if (loopsIn(site.body()).empty() || slides(site))
      leastSlab =
          wastesSectors(site) && copies() <= kFewCopies ? scheduler_.choose({32, 16}) : scheduler_.choose({16, 8, 32});
    int slab = 1;
    for (; slab < counts_.at(&site) && slab < threads(); slab *= 2) {
      double elements = 0;
      double bytes = 0;
      for (const Traffic& each : traffic_) {
        if (!each.isStaged || each.site != &site) continue;
        const double reach = each.stream
                                 .reach([&](const Op& loop) -> int64_t {
                                   if (&loop == &site) return int64_t{2} * slab;
                                   const bool isOutside = std::ranges::count(loopsIn(loop.body()), &site) != 0;
                                   return isOutside && !isBand(loop) ? 1 : tileSize(loop);
                                 })
                                 .elements;
        elements += reach;
        bytes += reach * each.stream.memory().element.widened().bytes();
      }
      if (bytes > mostBytes || (slab >= leastSlab && elements > kFetchesEach * threads())) break;
    }
    return slab;
  }

  Scheduler& scheduler_;
  const LoopNest& nest_;
  std::vector<Op*> band_;  // with the loop along x last
  std::unordered_map<const Op*, int64_t> counts_;
  std::vector<const Op*> unrolled_;
  std::vector<Traffic> traffic_;
  double iterations_ = 1;
  double work_ = 0;  // of an iteration of the band
  int carriedBytes_ = 0;
  int innerWeight_ = 0;
  bool canJam_ = true;
  bool isProduct_ = false;
  int mostThreads_ = 0;
  int mostCopies_ = 1;
  std::vector<Extent> tile_;  // by loop of the band
  std::vector<Extent> best_;
  double leastCost_ = 0;
};

}  // namespace

bool reusesBothWays(const LoopNest& nest) {
  constexpr int64_t kLeastCount = 4;
  const std::vector<Op*> band = nest.band();
  if (band.size() < 2) return false;
  const MemorySet written = writtenIn(nest.body());
  std::vector<Stream> streams = streamsOf(nest.version);
  std::erase_if(streams, [&](const Stream& stream) {
    return !isStageable(stream, written) || tripsOf(nest, stream, band) < kLeastTrips;
  });
  const auto reuses = [&](const Op* loop, const Op* other) {
    return nest.expectedCount(*loop) >= kLeastCount && std::ranges::any_of(streams, [&](const Stream& stream) {
             return stream.strideAlong(*loop) == 0 && stream.strideAlong(*other) != 0;
           });
  };
  return std::ranges::any_of(band, [&](const Op* one) {
    return std::ranges::any_of(band, [&](const Op* other) { return reuses(one, other) && reuses(other, one); });
  });
}

std::optional<GroupTilePlan> planGroupTile(Scheduler& scheduler) { return Planner(scheduler).run(); }

}  // namespace tornado::passes::rules
