// Says in a loop's bounds which iterations do something, and as simply as possible.
//
//   for j < n: if (j <= i) work             becomes      for j < min(n, i + 1): work
//   for at in [i * n, i * n + n): a[at]     becomes      for k < n: a[i * n + k]
//
// A parallel loop that walks its arrays backwards is turned round.
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool normalizeBounds(LoopNest& nest);

}  // namespace tornado::passes
