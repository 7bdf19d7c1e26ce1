// A counter that is taken apart by division stands for two loops, if its count is a multiple of the divisor.
//
//   for t < m * n: work(t / n, t % n)      becomes      for i < m: for j < n: work(i, j)
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool delinearize(LoopNest& nest);

}  // namespace tornado::passes
