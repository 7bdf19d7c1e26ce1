// Drops what a module no longer refers to, so that the same kernel always gives the same text.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Removes dead code, the kernels' unused parameters and buffers, and unused fault sites.
void removeUnused(ir::Module& module);

void removeUnusedParameters(ir::Function& kernel, ir::Op& launch);

}  // namespace tornado::passes
