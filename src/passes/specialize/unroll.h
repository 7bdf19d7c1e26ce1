// Replaces short inner loops, such as those over a filter, by their iterations.
#pragma once

#include "passes/specialize/nest.h"

namespace tornado::passes {

// A count that comes from an argument is assumed to stay what it is expected to be.
// Returns whether anything changed; the kernel then wants simplifying.
bool unrollShortLoops(Version& version, const Nest& nest);

}  // namespace tornado::passes
