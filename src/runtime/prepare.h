// Makes graphs ready to run: translates and compiles their tasks, and links them to the plan's arrays.
#pragma once

#include <span>

#include "runtime/plan_state.h"

namespace tornado::runtime {

// Does only what is still needed, so it is cheap for graphs that are ready. The queues must be idle.
void prepareGraphs(PlanState& plan, std::span<GraphState> graphs);

// Call between getting an array from the front end and using it, as it may be a row of a matrix that moved as one.
void followSplitMatrices(PlanState& plan);

}  // namespace tornado::runtime
