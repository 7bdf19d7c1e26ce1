#include "passes/schedule/rules/group_tiles.h"

#include <algorithm>

#include "passes/schedule/rules/gpu_band.h"
#include "passes/schedule/rules/group_tile_plan.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using Names = std::vector<std::string>;

class Tiler {
 public:
  Tiler(Scheduler& scheduler, GroupTilePlan plan) : s_(scheduler), nest_(scheduler.nest), plan_(std::move(plan)) {}

  bool run(bool isTriangular) {
    for (const GroupTilePlan::Side& side : plan_.sides) {
      if (!cut(side)) return false;
    }
    foldWarps();
    Names order = groups_;
    for (const Names* part : {&threads_, &copies_}) order.insert(order.end(), part->begin(), part->end());
    if (!s_.apply("reorder", order)) return false;
    const auto bindAll = [&](const Names& loops, const char* binding) {
      return std::ranges::all_of(loops, [&](const std::string& loop) { return s_.apply("bind", loop, binding); });
    };
    if (!bindAll(groups_, "groups") || !bindAll(threads_, "threads")) return false;
    if (isTriangular) s_.apply("skip", groups_.back());

    Names slabs;
    for (const GroupTilePlan::Stage& stage : plan_.stages) {
      if (!(stage.loop.empty() ? s_.apply("stage", threads_.back(), stage.arrays) : stageSlabs(stage, slabs)))
        return false;
    }
    for (const std::string& slab : slabs) finishSlab(slab);
    if (slabs.empty()) finishWindows();
    if (!copies_.empty() && !s_.apply("jam", copies_)) return false;
    if (plan_.residentGroups > 1) s_.apply("occupy", plan_.residentGroups);
    return true;
  }

 private:
  std::string split(const std::string& loop, const std::string& name, int size, const char* tail = "exact") {
    std::string inner = nest_.unusedName(name);
    return s_.apply("split", loop, inner, size, tail) ? inner : "";
  }

  bool cut(const GroupTilePlan::Side& side) {
    groups_.push_back(side.loop);
    if (side.threads * side.copies == 1) return true;
    const char* role = side.copies == 1 ? "_thread" : "_copy";
    const std::string tile = split(side.loop, side.loop + role, side.threads * side.copies, "shift");
    if (tile.empty()) return false;
    (side.copies == 1 ? threads_ : copies_).push_back(tile);
    if (side.copies == 1) return true;
    std::string run;
    if (!side.isInterleaved) run = split(tile, side.loop + "_run", side.run);
    if (side.threads > 1) threads_.push_back(split(tile, side.loop + "_thread", side.threads));
    if (side.isInterleaved) run = split(tile, side.loop + "_run", side.run);
    copies_.push_back(run);
    return true;
  }

  // A warp that is 8 threads wide and 4 high reads few different elements of either operand.
  void foldWarps() {
    constexpr int kWidth = 8;
    constexpr int kHeight = 4;
    const GroupTilePlan::Side& x = plan_.sides.back();
    if (threads_.size() < 2 || x.copies == 1 || x.threads <= kWidth || x.isInterleaved) return;
    const std::string rows = threads_[threads_.size() - 2];
    const std::string columns = threads_.back();
    if (nest_.expectedCount(nest_.loop(rows)) < kHeight) return;
    threads_.push_back(split(rows, "lane_y", kHeight));
    threads_.push_back(split(columns, "lane_x", kWidth));
  }

  bool stageSlabs(const GroupTilePlan::Stage& stage, Names& slabs) {
    if (nest_.countOnHost(nest_.loop(stage.loop)) == nullptr && !s_.apply("pad", stage.loop)) return false;
    if (containsOp(nest_.loop(stage.loop), ir::Opcode::If)) s_.apply("speculate", stage.loop);
    s_.apply("hoist", stage.loop);
    const bool isOneSlab = nest_.expectedCount(nest_.loop(stage.loop)) <= stage.slab;
    slabs.push_back(split(stage.loop, stage.loop + "_step", stage.slab, "guard"));
    if (slabs.back().empty() || !s_.apply("stage", stage.loop, stage.arrays)) return false;
    if (!isOneSlab) s_.apply("pipeline", stage.loop);
    return true;
  }

  void finishSlab(const std::string& slab) {
    constexpr int kMostWeight = 8192;
    constexpr int kMostSteps = 16;
    if (hasTests(nest_.loop(slab))) s_.apply("unswitch", slab);
    // The copies of a window are enough to keep a thread busy, and more would only take registers.
    const bool hasWindow = !loopsIn(nest_.loop(slab).body()).empty();
    unrollShortLoops(s_, slab);
    int weight = weightWithoutIndexing(nest_.loop(slab));
    for (const GroupTilePlan::Side& side : plan_.sides) weight *= side.copies;
    int steps = hasWindow ? 1 : kMostSteps;
    while (steps > 1 && steps * weight > kMostWeight / (copies_.empty() ? 8 : 1)) steps /= 2;
    if (const auto count = nest_.expectedCount(nest_.loop(slab)); count > 1)
      s_.apply("unroll", slab, std::min<int64_t>(steps, count));
  }

  void finishWindows() {
    const std::string innermost = copies_.empty() ? threads_.back() : copies_.back();
    std::vector<Op*> windows = nest_.loop(innermost).body().ops;
    std::erase_if(windows, [](const Op* op) { return op->code != ir::Opcode::For || !hasTests(*op); });
    for (const std::string& window : namesOf(windows)) s_.apply("unswitch", window);
    unrollShortLoops(s_, innermost);
  }

  static bool hasTests(const Op& loop) {
    return containsOp(loop, ir::Opcode::If) || containsOp(loop, ir::Opcode::Select);
  }

  Scheduler& s_;
  LoopNest& nest_;
  GroupTilePlan plan_;
  Names groups_;
  Names threads_;
  Names copies_;
};

bool suitsGroups(const LoopNest& nest) {
  return nest.allows.tiling && nest.hasFreeOrder() && !nest.band().empty() &&
         !ir::contains(*nest.band().front(),
                       [](const Op& op) { return op.code == ir::Opcode::Reduce || ir::isAtomic(op.code); });
}

bool tile(Scheduler& scheduler, bool onlyIfAllIsReused) {
  LoopNest& nest = scheduler.nest;
  // Each loop takes several steps, each of which copies the nest, and so many slabs would seldom fit in shared memory.
  constexpr size_t kMostLoops = 32;
  if (!suitsGroups(nest) || nest.loops().size() > kMostLoops) return false;
  std::optional<GroupTilePlan> plan = planGroupTile(scheduler);
  if (!plan || (onlyIfAllIsReused && !plan->reusesAll)) return false;
  const bool hasOneLoop = plan->sides.size() == 1;
  bool isTriangular = false;
  for (const std::string& loop : namesOf(nest.band())) {
    if (nest.countOnHost(nest.loop(loop)) != nullptr) continue;
    if (!scheduler.apply("pad", loop)) return false;
    isTriangular = true;
  }
  scheduler.apply("align");
  if (!Tiler(scheduler, std::move(*plan)).run(isTriangular)) return false;
  nest.note(hasOneLoop ? "common operands" : "tiling");
  return true;
}

}  // namespace

bool groupTiles(Scheduler& scheduler) { return tile(scheduler, false); }
bool groupTilesForWindows(Scheduler& scheduler) { return tile(scheduler, true); }

bool groupTilesForProducts(Scheduler& scheduler) {
  return suitsGroups(scheduler.nest) && reusesBothWays(scheduler.nest) && groupTiles(scheduler);
}

}  // namespace tornado::passes::rules
