// An inner loop that writes a row, element by element, is better vectorised along that row than across the rows.
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

// Turns such loops into such ops. If a loop also accumulates, as a softmax adds up the weights that it stores, that
// part follows as a loop of its own, in the same order. Returns whether there were any, in which case `divergence` is
// out of date.
bool mapAlongRows(ir::Module& module, ir::Region& code, const Divergence& divergence);

}  // namespace tornado::passes
