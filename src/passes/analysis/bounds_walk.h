// Takes a BoundsAnalysis through a kernel, so that at each op it knows all that holds there.
#pragma once

#include <functional>

#include "passes/analysis/bounds.h"

namespace tornado::passes {

// Visits each op before those nested in it.
void walkWithBounds(BoundsAnalysis& bounds, const ir::Region& region, const std::function<void(ir::Op&)>& visit);

}  // namespace tornado::passes
