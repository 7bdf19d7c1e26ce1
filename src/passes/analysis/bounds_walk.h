// Takes a BoundsAnalysis through a kernel, so that at each op it knows all that holds there.
#pragma once

#include <functional>

#include "passes/analysis/bounds.h"

namespace tornado::passes {

// Visits each op before those nested in it. An op for which `visit` returns false is removed.
void walkWithBounds(BoundsAnalysis& bounds, ir::Region& region, const std::function<bool(ir::Op&)>& visit);

}  // namespace tornado::passes
