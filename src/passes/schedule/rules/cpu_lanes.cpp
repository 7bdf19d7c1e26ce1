#include "passes/schedule/rules/cpu_lanes.h"

#include <algorithm>
#include <cstdlib>

#include "passes/reductions/combine.h"
#include "passes/schedule/rules/cpu_columns.h"
#include "passes/schedule/rules/cpu_costs.h"
#include "passes/schedule/rules/cpu_inner_loops.h"
#include "passes/schedule/rules/cpu_reuse.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using Names = std::vector<std::string>;

// The model is rough, so the order that the program has is given up only for a clear gain.
constexpr double kDoubt = 1.1;
// Such a loop, as over the colours of a pixel, is part of an iteration's work.
constexpr int kLongestInnerBandLoop = 4;
// Enough rows to pay for packing a panel, and few enough that they stay in the last-level cache for the next. Any
// height of a register tile divides it.
constexpr int kProductBlockRows = 516;
constexpr int kLeastBlockRows = 24;

struct Plan {
  double cycles = 0;
  Names band;
  std::string lanes = {};  // empty if the band is scalar
  std::string tile = {};
  bool reuses = false;  // the tile's loop repeats loads
  int blockRows = 0;    // 0 if the tile needs no blocks
  Names innerLanes = {};
};

// Whether some access goes along the tile's loop, and across the lanes.
bool transposes(CpuCosts& costs, const Op& body, const Op& lanes, const Op& tile) {
  return ir::contains(body, [&](const Op& op) {
    if (op.memory == nullptr || op.operands.empty()) return false;
    return std::abs(costs.typical.stride(op.operands[0], tile).value_or(0)) == 1 &&
           std::abs(costs.typical.stride(op.operands[0], lanes).value_or(INT32_MAX)) > 1;
  });
}

// A kilobyte of each row that is read, and no more written rows than the address translation cache holds. Rows that are
// whole pages apart compete for the same sets of the cache, so fewer fit.
int transposeBlockRows(CpuCosts& costs, const Op& tile) {
  constexpr int kRows = 256;
  constexpr int kCompetingRows = 96;
  constexpr int kPageBytes = 4096;
  const bool competes = ir::contains(tile, [&](const Op& op) {
    if (op.code != ir::Opcode::Store) return false;
    const int64_t bytes = costs.typical.stride(op.operands[0], tile).value_or(0) * op.memory->element.bytes();
    return bytes != 0 && bytes % kPageBytes == 0;
  });
  return competes ? kCompetingRows : kRows;
}

// Smaller blocks, until each core can have a few.
int blockRowsFor(CpuCosts& costs, const LoopNest& nest, std::span<Op* const> band, const Op& lanes, const Op& tile,
                 int most) {
  constexpr int kColumnsAtOnce = 16;
  constexpr int kPiecesForEachCore = 2;
  if (costs.typical.count(tile) <= kLeastBlockRows) return 0;
  int64_t pieces = 1;
  for (const Op* loop : band) {
    const int64_t count = costs.typical.count(*loop);
    if (loop != &tile)
      pieces = std::min<int64_t>(pieces * (loop == &lanes ? 1 + (count / kColumnsAtOnce) : count), INT32_MAX);
  }
  const int64_t blocks = (int64_t{kPiecesForEachCore} * nest.target.processors + pieces - 1) / pieces;
  if (blocks <= 1) return most;
  const int64_t rows = costs.typical.count(tile) / blocks / kLeastBlockRows * kLeastBlockRows;
  return static_cast<int>(std::clamp<int64_t>(rows, kLeastBlockRows, most));
}

std::vector<Plan> rankPlans(LoopNest& nest) {
  CpuCosts costs(nest);
  std::vector<Op*> band = nest.band();
  while (band.size() > 1 && costs.typical.count(*band.back()) <= kLongestInnerBandLoop &&
         costs.typical.isKnown(ir::endOf(*band.back()))) {
    band.pop_back();
  }
  std::vector<Plan> plans;
  for (const Op* lanes : band) {
    const double doubt = lanes == band.back() ? 1 : kDoubt;
    plans.push_back({doubt * costs.withLanes(band, *lanes, nullptr), namesOf(band), nameOf(*lanes)});
    for (const Op* tile : band) {
      if (tile == lanes || !nest.allows.tiling) continue;
      const bool reuses = !repeatedLoads(costs, nest, *tile, *lanes).empty();
      if (!reuses && !transposes(costs, *band.back(), *lanes, *tile)) continue;
      plans.push_back({doubt * (reuses ? 1 : kDoubt) * costs.withLanes(band, *lanes, tile), namesOf(band),
                       nameOf(*lanes), nameOf(*tile), reuses,
                       blockRowsFor(costs, nest, band, *lanes, *tile,
                                    reuses ? kProductBlockRows : transposeBlockRows(costs, *tile))});
    }
  }
  const CpuCosts::Choice inner = costs.withInnerLanes(band);
  Plan& scalar = plans.emplace_back(kDoubt * inner.cycles, namesOf(band));
  for (const Op* loop : inner.lanes) scalar.innerLanes.push_back(nameOf(*loop));
  std::ranges::stable_sort(plans, {}, &Plan::cycles);
  return plans;
}

// Whether the nest mostly waits for memory beyond the caches.
void narrowIfStreaming(Scheduler& scheduler, double cycles) {
  constexpr double kCachedBytes = 14 << 20;
  constexpr double kBytesEachCycle = 4;
  const double bytes = CpuCosts(scheduler.nest).footprintBytes();
  const int streams = bytes > kCachedBytes && bytes > kBytesEachCycle * cycles ? 1 : 0;
  if (scheduler.choose({streams, 1 - streams}) != 0) scheduler.apply("narrow");
}

// The last one goes along x.
bool bindToGrid(Scheduler& scheduler, Names loops) {
  constexpr size_t kAxes = 3;
  for (; loops.size() > kAxes; loops.erase(loops.begin() + 1)) {
    if (!scheduler.apply("collapse", loops[0], loops[1])) return false;
  }
  for (size_t i = 0; i < loops.size(); i++) {
    if (!scheduler.apply("bind", loops[i], "grid", std::string(1, "xyz"[loops.size() - 1 - i]))) return false;
  }
  return true;
}

// Makes those loops rectangular that are to move out of one on which their bounds depend. Gives whether there were any.
std::optional<bool> padForOrder(Scheduler& scheduler, const Names& band, const Names& order) {
  bool padded = false;
  for (const std::string& name : band) {
    const TypicalIteration typical(scheduler.nest.version);
    const Op& loop = scheduler.nest.loop(name);
    const bool isSkewed = std::any_of(std::ranges::find(order, name) + 1, order.end(), [&](const std::string& other) {
      const Op& inner = scheduler.nest.loop(other);
      return typical.variesWith(ir::beginOf(loop), inner) || typical.variesWith(ir::endOf(loop), inner);
    });
    if (isSkewed && !scheduler.apply("pad", name)) return std::nullopt;
    padded |= isSkewed;
  }
  return padded;
}

bool giveLanesToBand(Scheduler& scheduler, const Plan& plan) {
  LoopNest& nest = scheduler.nest;
  Names order = plan.band;
  std::erase(order, plan.lanes);
  std::erase(order, plan.tile);
  order.push_back(plan.lanes);
  if (!plan.tile.empty()) order.push_back(plan.tile);
  const std::optional<bool> isPadded = padForOrder(scheduler, plan.band, order);
  if (!isPadded) return false;

  std::string rows = plan.tile;
  if (plan.blockRows != 0) {
    rows = order.back() = nest.unusedName(plan.tile + "_row");
    order.insert(order.end() - 2, plan.tile);
    const int size = scheduler.choose({plan.blockRows, 2 * kLeastBlockRows, 2 * plan.blockRows});
    if (!scheduler.apply("split", plan.tile, rows, size, "short")) return false;
  }
  if (order != plan.band && !scheduler.apply("reorder", order)) return false;
  if (plan.lanes != plan.band.back()) nest.note("loop interchange");
  if (!rows.empty()) order.pop_back();
  if (!rows.empty() && !plan.reuses) nest.note("transposed tiles");

  if (rows.empty() && nest.allows.tiling) {
    Scheduler::Mark start = scheduler.mark();
    if (walkByRows(scheduler, plan.lanes) && bindToGrid(scheduler, order)) return true;
    scheduler.rollBack(std::move(start));
  }
  reuseWithin(scheduler, plan.lanes);
  unrollWindows(scheduler, rows.empty() ? plan.lanes : rows);
  if (*isPadded) scheduler.apply("skip", rows.empty() ? plan.lanes : rows);
  return bindToGrid(scheduler, order);
}

// Each lane keeps a partial result. Adds the loops over the lanes to `made`.
bool accumulateInLanes(Scheduler& scheduler, const std::string& loop, Names& made) {
  const std::string members = scheduler.nest.unusedName(loop + "_lane");
  const std::string start = scheduler.nest.unusedName(loop + "_start");
  made.insert(made.end(), {start, members});
  return scheduler.apply("split", loop, members, scheduler.choose({kPartialResults, 2 * kPartialResults}), "peel") &&
         scheduler.apply("partition", loop, members, start, scheduler.nest.unusedName(loop + "_end"));
}

bool giveLanesInside(Scheduler& scheduler, Plan plan) {
  LoopNest& nest = scheduler.nest;
  if (plan.innerLanes.empty()) {
    // A vector of one lane.
    const std::string only = nest.unusedName("lane");
    return scheduler.apply("split", plan.band.back(), only, 1, "guard") && scheduler.apply("bind", only, "lanes") &&
           bindToGrid(scheduler, plan.band);
  }
  Names partials;
  for (const std::string& name : plan.innerLanes) {
    if (!isParallel(nest.loop(name)) && !accumulateInLanes(scheduler, name, partials)) return false;
  }
  std::erase_if(plan.innerLanes, [&](const std::string& name) { return !isParallel(nest.loop(name)); });
  if (partials.empty()) reuseAround(scheduler, plan.band.back(), plan.innerLanes);
  for (const std::string& lanes : plan.innerLanes) reuseWithin(scheduler, lanes);
  for (const std::string& lanes : plan.innerLanes) {
    unrollWindows(scheduler, lanes);
    if (!scheduler.apply("bind", lanes, "lanes")) return false;
  }
  for (const std::string& lanes : partials) {
    if (!scheduler.apply("bind", lanes, "lanes")) return false;
  }
  nest.note("inner vectors");
  return bindToGrid(scheduler, plan.band);
}

}  // namespace

bool giveLanes(Scheduler& scheduler) {
  LoopNest& nest = scheduler.nest;
  if (nest.band().empty() || reducesOrScans(nest.version.kernel)) return false;
  // The loops stay bound as they are written.
  if (!nest.hasFreeOrder() || !fitsCostModel(nest)) {
    unrollWindows(scheduler, nameOf(*nest.band().back()));
    return true;
  }
  carryRecurrences(scheduler);
  std::vector<Plan> plans = rankPlans(nest);
  narrowIfStreaming(scheduler, plans.front().cycles);
  const size_t first = std::min<size_t>(scheduler.choose({0, 1, 2}), plans.size() - 1);
  std::rotate(plans.begin(), plans.begin() + first, plans.begin() + first + 1);
  for (const Plan& plan : plans) {
    Scheduler::Mark start = scheduler.mark();
    if (plan.lanes.empty() ? giveLanesInside(scheduler, plan) : giveLanesToBand(scheduler, plan)) return true;
    scheduler.rollBack(std::move(start));
  }
  return true;
}

}  // namespace tornado::passes::rules
