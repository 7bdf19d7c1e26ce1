// Keeps in a register an element that an inner loop accumulates into, as in `c[i] += a[k]`.
#pragma once

#include "passes/specialize/nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool promoteAccumulators(Version& version, const Nest& nest);

}  // namespace tornado::passes
