// Lanes that each walk down a column of a large matrix take a few cache lines from every page, which no prefetcher
// follows. Many columns go down together instead, a few rows at a time, with their values in private arrays.
#pragma once

#include <string>

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

// For the loop that would get the lanes. If this gives true, it counts blocks of columns, and loops inside have them.
bool walkByRows(Scheduler& scheduler, const std::string& lanes);

}  // namespace tornado::passes::rules
