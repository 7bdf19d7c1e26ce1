#include "passes/schedule/rules/thread_for_each.h"

#include "passes/analysis/variance.h"
#include "passes/schedule/rules/gpu_band.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;

bool bindBand(Scheduler& scheduler) {
  LoopNest& nest = scheduler.nest;
  if (!nest.hasFreeOrder()) return true;  // it is bound as written
  const std::vector<Op*> band = nest.band();
  if (band.empty()) return false;
  return bindToGrid(scheduler, moveInwards(scheduler, {nameOf(loopAlongX(nest, band, streamsOf(nest.version)))}));
}

// Whether neighbours compute for different times, and so a compact warp waits less than a line of threads.
bool hasDivergentLoop(const LoopNest& nest) {
  std::vector<ir::Value*> counters;
  for (const Op* loop : nest.loops()) {
    if (bindingOf(*loop) == ir::Binding::Grid) counters.push_back(ir::counterOf(*loop));
  }
  const Variance variance(nest.body().ops, counters);
  bool isFound = false;
  ir::walk(nest.body(), [&](const Op& op) {
    isFound |= op.code == ir::Opcode::Loop && variance.ofControl(op) != 0 &&
               !ir::contains(op, [](const Op& part) { return part.memory != nullptr; });
  });
  return isFound;
}

}  // namespace

bool threadForEach(Scheduler& scheduler) {
  constexpr int kCompactWidth = 8;
  LoopNest& nest = scheduler.nest;
  if (nest.target.isGpu()) scheduler.apply("align");
  if (!bindBand(scheduler)) return false;
  const bool diverges = nest.target.isGpu() && hasDivergentLoop(nest);
  if (diverges) scheduler.apply("unwind", scheduler.choose({8, 4, 1}));
  if (fitsGrid(nest))
    scheduler.apply("shape", diverges ? scheduler.choose({kCompactWidth, 32}) : scheduler.choose({32, 128}),
                    "ungridded");
  return true;
}

bool threadForEachInWholeRows(Scheduler& scheduler) {
  constexpr int kRow = 64;
  return bindBand(scheduler) && fitsGrid(scheduler.nest) && scheduler.apply("shape", kRow, "exact");
}

}  // namespace tornado::passes::rules
