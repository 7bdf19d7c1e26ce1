// Cache and register tiles for a CPU. In both kinds, y counts blocks of rows, and a vector of columns goes down its
// block before the next one starts.
#pragma once

#include "passes/specialize/expectation.h"

namespace tornado::passes {

// Gives versions to the launches of matrix products, and of nests that read along one loop and write along the other.
// A kernel with barriers has its own tiles, and gets a version for its size of group, which sets `groupWidth`.
void tileForCpu(ir::Module& module, const Expectation& expectation);

}  // namespace tornado::passes
