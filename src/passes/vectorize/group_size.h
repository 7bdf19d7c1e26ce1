// The loops over a group's threads are short, so it matters that LLVM knows their counts.
#pragma once

#include "passes/specialize/expectation.h"

namespace tornado::passes {

// Gives each likely launch of a kernel with barriers a version for its size of group, which sets `groupWidth`.
void fixGroupSizes(ir::Module& module, const Expectation& expectation);

}  // namespace tornado::passes
