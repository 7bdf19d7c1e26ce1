// C compilers leave gathers and masked loads in a loop, even if every iteration reads the same elements.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Moves such loads in front of the whole loops in `code`, to where they happen only if the loop runs at all.
void hoistInvariantLoads(ir::Module& module, ir::Region& code);

}  // namespace tornado::passes
