// A search often starts from the first element, and loops over the others. Looking at the first again changes nothing,
// and gives the loop the same range as those beside it, and aligned accesses.
//
//   m = a[0]; for j in 1 .. n: if (a[j] > m) m = a[j]      becomes      m = a[0]; for j < n: if (a[j] > m) m = a[j]
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool extendSearches(LoopNest& nest);

}  // namespace tornado::passes
