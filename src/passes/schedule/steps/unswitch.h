// `unswitch k` makes the tests on counters once, before a loop, for all of its iterations and for the whole tile: the
// parallel loops around it that are not bound to groups or the grid. A copy of the loop, k_edge, keeps the tests.
//
//   for k < 16:                               if first + 15 < n:  for k < 16: work(k)
//     if first + k < n: work(k)    becomes    else:               for k_edge < 16: if first + k_edge < n: work(k_edge)
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void unswitch(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
