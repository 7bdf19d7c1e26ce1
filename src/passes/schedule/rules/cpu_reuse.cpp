#include "passes/schedule/rules/cpu_reuse.h"

#include <algorithm>

#include "passes/schedule/steps/pack.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using enum ir::Opcode;

// Each value of a tile is this many registers wide.
constexpr int kTileVectors = 2;
constexpr int kDeepestPanel = 2048;
constexpr int kHeaviestStep = 64;
constexpr int kHeaviestTile = 1200;

std::vector<const Op*> loopsAround(const LoopNest& nest, const Op& op) {
  std::vector<const Op*> loops;
  for (const Op* outer : nest.around(op)) {
    if (outer->code == For) loops.push_back(outer);
  }
  return loops;
}

// How many iterations of the loop to run side by side: as many as leave registers for the loads that they share.
int heightFor(CpuCosts& costs, const LoopNest& nest, const Op& loop, const std::vector<const Op*>& shared) {
  int most = INT32_MAX;
  for (const Op* load : shared) {
    const Op* step = loopsAround(nest, *load).back();
    if (weightOf(workOf(*step)) > kHeaviestStep) return 1;
    const auto operands =
        std::ranges::count_if(shared, [&](const Op* other) { return loopsAround(nest, *other).back() == step; });
    const int free =
        (nest.target.vectorRegisters / kTileVectors) - 1 - static_cast<int>(std::min<int64_t>(operands, 3));
    most = std::min(most, free / std::max<int>(static_cast<int>(step->results.size()), 1));
  }
  most = std::min(most, kHeaviestTile / weightOf(loop.body().ops));
  // A step takes a turn for each row, and one for what they share.
  const int64_t count = costs.typical.count(loop);
  const auto turns = [&](int height) { return (count + height - 1) / height * (height + 1); };
  int best = 1;
  for (const int height : {2, 3, 4, 6}) {
    if (height <= most && turns(height) <= turns(best)) best = height;
  }
  return best;
}

// Rows past the end would need a guard on each such load.
bool innerLoopsReadWhatItWrites(const Op& loop) {
  const MemorySet written = writtenIn(loop.body());
  return std::ranges::any_of(loopsIn(loop.body()), [&](const Op* inner) {
    return ir::contains(
        *inner, [&](const Op& op) { return op.code == Load && op.memory->isGlobal() && written.contains(op.memory); });
  });
}

void tileRegisters(Scheduler& scheduler, const std::string& name, int height) {
  LoopNest& nest = scheduler.nest;
  if (height < 2) return;
  height = scheduler.choose({height, height / 2, height + 2});
  const std::string copies = nest.unusedName(name + "_tile");
  const char* first = innerLoopsReadWhatItWrites(nest.loop(name)) ? "branch" : "clamp";
  for (const char* tail : {first, "branch"}) {
    Scheduler::Mark start = scheduler.mark();
    if (scheduler.apply("split", name, copies, height, tail) && scheduler.apply("jam", copies))
      return nest.note("register tiles");
    scheduler.rollBack(std::move(start));
  }
}

const Op* onlyLoopIn(const Op& loop) {
  const std::vector<Op*> inner = loopsIn(loop.body());
  return inner.size() == 1 ? inner[0] : nullptr;
}

// All rows take a part of the inner loop before any takes the next, so that its panel stays in the cache.
void blockDepth(Scheduler& scheduler, const std::string& rows) {
  const std::string step = nameOf(*onlyLoopIn(scheduler.nest.loop(rows)));
  Scheduler::Mark start = scheduler.mark();
  const int depth = scheduler.choose({kDeepestPanel / 2, kDeepestPanel / 8});
  if (scheduler.apply("split", step, scheduler.nest.unusedName(step + "_step"), depth, "short") &&
      scheduler.apply("sink", rows, step)) {
    return scheduler.nest.note("cache blocks");
  }
  scheduler.rollBack(std::move(start));
}

// With more than this for each lane, the vectoriser would do without lanes.
void packIfItFits(Scheduler& scheduler, const std::string& array, const std::string& loop) {
  Scheduler::Mark start = scheduler.mark();
  if (!scheduler.apply("pack", array, loop)) return;
  MemorySet arrays;
  int64_t bytes = 0;
  ir::walk(scheduler.nest.body(), [&](const Op& op) {
    if (op.memory != nullptr && op.memory->space == ir::Space::Private && arrays.insert(op.memory).second)
      bytes += int64_t{op.memory->length} * op.memory->element.bytes();
  });
  if (bytes > steps::kMostPackedBytes) scheduler.rollBack(std::move(start));
}

void reuseIn(Scheduler& scheduler, const std::string& name, const std::string& lanes, bool& isJammed) {
  LoopNest& nest = scheduler.nest;
  std::vector<std::string> arrays;
  int height = 1;
  int64_t depth = 0;
  {
    CpuCosts costs(nest);
    const Op& loop = nest.loop(name);
    const std::vector<const Op*> loads = repeatedLoads(costs, nest, loop, nest.loop(lanes));
    for (const Op* load : loads) {
      const std::string array = wordFor(nest, *load->memory);
      if (costs.isWorthPacking(*load, loop, nest.loop(lanes)) && std::ranges::count(arrays, array) == 0)
        arrays.push_back(array);
    }
    if (!loads.empty() && isParallel(loop)) height = heightFor(costs, nest, loop, loads);
    // A single tile reads each element once anyway.
    if (costs.typical.count(loop) <= height) arrays.clear();
    if (const Op* step = onlyLoopIn(loop); step != nullptr && isParallel(loop)) depth = costs.typical.count(*step);
  }
  if (!arrays.empty() && scheduler.choose({1, 0}) != 0) {
    if (depth > kDeepestPanel) blockDepth(scheduler, name);
    for (const std::string& array : arrays) packIfItFits(scheduler, array, name);
  }
  tileRegisters(scheduler, name, height);
  isJammed = height > 1;
}

}  // namespace

std::vector<const Op*> repeatedLoads(CpuCosts& costs, const LoopNest& nest, const Op& loop, const Op& lanes) {
  std::vector<const Op*> loads;
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.code != Load) return;
    const std::vector<const Op*> around = loopsAround(nest, op);
    if (std::ranges::count(around, &lanes) == 1 && costs.isRepeatedBy(op, loop, lanes, around)) loads.push_back(&op);
  });
  return loads;
}

void reuseWithin(Scheduler& scheduler, const std::string& lanes) {
  LoopNest& nest = scheduler.nest;
  if (!nest.allows.tiling) return;
  std::vector<std::string> done;
  for (const std::string& name : namesOf(loopsIn(nest.loop(lanes).body()))) {
    if (!fitsCostModel(nest) || nest.find(name) == nullptr || std::ranges::count(done, name) != 0) continue;
    const std::vector<std::string> inner = namesOf(loopsIn(nest.loop(name).body()));
    bool isJammed = false;
    if (!inner.empty()) reuseIn(scheduler, name, lanes, isJammed);
    // The registers are taken.
    if (isJammed) done.insert(done.end(), inner.begin(), inner.end());
  }
}

void reuseAround(Scheduler& scheduler, const std::string& loop, std::vector<std::string>& lanes) {
  LoopNest& nest = scheduler.nest;
  if (!nest.allows.tiling || !fitsCostModel(nest)) return;
  CpuCosts costs(nest);
  std::vector<const Op*> loads;
  for (const std::string& name : lanes)
    std::ranges::copy(repeatedLoads(costs, nest, nest.loop(loop), nest.loop(name)), std::back_inserter(loads));
  if (loads.empty()) return;
  const std::vector<std::string> before = namesOf(nest.loops());
  tileRegisters(scheduler, loop, heightFor(costs, nest, nest.loop(loop), loads));
  // A copy of a loop has its name, and a number.
  for (const std::string& name : namesOf(nest.loops())) {
    const auto isOriginal = [&](const std::string& original) {
      return name.starts_with(original) && name.find_first_not_of("0123456789", original.size()) == std::string::npos;
    };
    if (std::ranges::count(before, name) == 0 && std::ranges::any_of(lanes, isOriginal) && isParallel(nest.loop(name)))
      lanes.push_back(name);
  }
}

}  // namespace tornado::passes::rules
