// `shape 32 WHEN` gives each iteration of the loops on the grid a thread of its own, which saves the loops that stride
// over the iterations. If there are rows, a group is that many threads wide.
//
//   always      whatever WorkerGrid the task has
//   ungridded   only if it has none
//   exact       the same, and the count along x is a multiple of the number, so that no thread is surplus
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void shape(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
