// Makes innermost the parallel loop along which memory is contiguous, whichever way the user nested them. Neighbouring
// threads, or SIMD lanes, then touch neighbouring elements.
#pragma once

#include "passes/specialize/nest.h"

namespace tornado::passes {

// Returns whether it changed the order.
bool interchange(Version& version, Nest& nest);

}  // namespace tornado::passes
