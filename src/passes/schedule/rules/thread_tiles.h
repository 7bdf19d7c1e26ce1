// Gives each of a GPU's threads a small tile of iterations, jammed in registers. The tile is a run along x if that
// makes its accesses wide, and has several rows if they share elements or if an array is transposed.
#pragma once

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

// Takes only nests whose accesses can be wide.
bool wideThreadTiles(Scheduler& scheduler);
// Takes the others, for the sake of the rows.
bool tallThreadTiles(Scheduler& scheduler);

}  // namespace tornado::passes::rules
