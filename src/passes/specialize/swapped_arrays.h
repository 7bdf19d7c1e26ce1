// A time loop that swaps two arrays, or rotates three, passes each kernel a number that says which is which, and every
// access branches on it. This gives each combination that the loop goes through a kernel of its own.
//
//   launch k(turn)       if (turn == 0 || turn == 1) { if (turn == 0) launch k0() else launch k1() }
//                        else launch k(turn)
#pragma once

#include "passes/specialize/expectation.h"

namespace tornado::passes {

// The kernels are outlined.
void separateSwappedArrays(ir::Module& module, const Expectation& expectation);

}  // namespace tornado::passes
