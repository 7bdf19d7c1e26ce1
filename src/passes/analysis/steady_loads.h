// Which loads give all threads of a group the same value for the same index, although the kernel writes their memory.
#pragma once

#include "ir/ir.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// The results of those loads whose memory no thread writes between the barriers around them.
// Precondition: the threads of a group all meet at the same barriers.
ValueSet steadyLoads(const ir::Function& kernel);

}  // namespace tornado::passes
