// The vectoriser's last step. C compilers keep a vector that is wider than a register in memory, so it is cut here.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Replaces every vector by `parts` vectors of consecutive lanes, and every op on it by one for each part.
void splitVectors(ir::Module& module, ir::Region& region, int parts);

}  // namespace tornado::passes
