// When each lane walks along a row of its own, every step is a gather. Reading a few elements of each row at once, and
// transposing them in registers, gives the same vectors for much less, and leaves the order within a row as it was.
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

// Takes the whole strips off the front of such loops, if they are light or of different lengths. Those strips are
// unrolled, and so stay in registers. Returns whether there were any, in which case `divergence` is out of date.
bool stageWholeStrips(ir::Module& module, ir::Region& code, const Divergence& divergence);

// Cuts the loops that are left into strips, the last of which may be short. It returns the same.
bool stageRows(ir::Module& module, ir::Region& code, const Divergence& divergence);

}  // namespace tornado::passes
