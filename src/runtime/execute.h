// Runs a plan's graphs.
#pragma once

#include <span>

#include "runtime/plan_state.h"

namespace tornado::runtime {

// Prepares the graphs, runs them in order and waits for them. The queues are idle before and after, even if it throws.
void executeGraphs(PlanState& plan, std::span<GraphState> graphs);

}  // namespace tornado::runtime
