// Finds loops whose iterations all load the same vectors, as the rows of a matrix product do. Such a loop reads them
// from a packed copy. If it is parallel, a few of its iterations run side by side, and share each load.
#pragma once

#include <string>
#include <vector>

#include "passes/schedule/rules/cpu_costs.h"
#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

inline bool fitsCostModel(const LoopNest& nest) {
  constexpr int kMostWeight = 4000;
  return nest.loops().size() <= TypicalIteration::kMostLoops && weightOf(nest.body().ops) <= kMostWeight;
}

// The loads inside both loops that differ between the lanes, and that `loop` repeats.
std::vector<const ir::Op*> repeatedLoads(CpuCosts& costs, const LoopNest& nest, const ir::Op& loop,
                                         const ir::Op& lanes);

// For the loops inside the one that is to have the lanes.
void reuseWithin(Scheduler& scheduler, const std::string& lanes);

// For a parallel loop around those that are to have them. Adds the names of any copies of these.
void reuseAround(Scheduler& scheduler, const std::string& loop, std::vector<std::string>& lanes);

}  // namespace tornado::passes::rules
