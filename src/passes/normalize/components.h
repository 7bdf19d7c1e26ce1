// Unrolls inner loops over the few components of a point or a pixel. They are no source of parallelism, and they hide
// values in arrays.
//
//   for axis < 3: sum[axis] += d[axis]      becomes      sum[0] += d[0]; sum[1] += d[1]; sum[2] += d[2]
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool unrollComponents(LoopNest& nest);

}  // namespace tornado::passes
