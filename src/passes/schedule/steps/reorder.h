// `reorder j i ...` nests loops in that order, from the outside in. They must be perfectly nested already.
//
//   for i: for j: work(i, j)      becomes      for j: for i: work(i, j)
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void reorder(LoopNest& nest, const Arguments& arguments);

// Swaps a loop with the sole loop in it, and gives the one that is now outside. If it refuses, nothing has changed.
ir::Op& interchange(LoopNest& nest, ir::Op& outer);

}  // namespace tornado::passes::steps
