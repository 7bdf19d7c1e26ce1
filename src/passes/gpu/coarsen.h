// Gives each thread a tile of iterations: four along x, so that its accesses can be 16 bytes wide, and several rows if
// they share elements or are stored transposed. Whole tiles cover the interior, where tests for the edges are decided.
// The iterations around it are spread over the same threads.
#pragma once

#include "passes/specialize/nest.h"

namespace tornado::passes {

// On failure the version is spoilt.
bool coarsen(Version& version, const Nest& nest);

}  // namespace tornado::passes
