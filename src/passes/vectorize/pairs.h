// Joins two ops into one with two results, where that costs much less than both.
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

// The sine and cosine of one varying angle become a `sin` whose second result is the cosine.
void pairAngles(ir::Region& region, const Divergence& divergence);

}  // namespace tornado::passes
