// Works round a fault of NVRTC, seen in 13.0. It splits `for (k = 0; k < n; k++) if (k < m) ...` at min(n, m), and
// takes that minimum as unsigned if it knows that n is not negative, so a negative m counts as huge. It does not split
// at a counter that it cannot see through, which is what a `convert [opaque]` to the same type is to the CUDA dialect.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void hideComparedCounters(ir::Module& module);

}  // namespace tornado::passes
