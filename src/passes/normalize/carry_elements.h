// An element that a loop keeps updating becomes a value that it carries.
//
//   for k: c[i] += a[k]      becomes      s = c[i]; for k: s += a[k]; c[i] = s
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool carryElements(LoopNest& nest);

}  // namespace tornado::passes
