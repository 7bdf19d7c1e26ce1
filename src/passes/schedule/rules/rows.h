// The GPU's rules for nests whose iterations, the rows, each run long loops of their own. One thread for each row would
// read memory far from its neighbours, or would leave most of the GPU idle.
#pragma once

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

// A group takes some rows, and shares out all of their loops' work that is not on a chain of carried values.
bool shareRows(Scheduler& scheduler);

// For rows that are consecutive segments of one array.
bool shareSegments(Scheduler& scheduler);

}  // namespace tornado::passes::rules
