// Has kernels load for themselves what the host would only read back to pass to them, which would make it wait.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// The kernels are outlined, and their reductions not yet lowered.
void sinkLoads(ir::Module& module);

}  // namespace tornado::passes
