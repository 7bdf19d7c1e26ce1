// Turns parallel ops, and loops that count, into `for` ops, which step by one and have one `continue`.
//
//   for (k = n - 1; k >= 0; k--)      becomes      for t in [1 - n, 1): k = -t
//   for (k = a; k < b; k += s)        becomes      for t in [0, ceil((b - a) / s)): k = a + t * s
//
// Further variables that step evenly are computed from the counter. A loop that can end early stays as it is.
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// The parallel ops come out bound to the grid, as they were.
void countLoops(LoopNest& nest);

}  // namespace tornado::passes
