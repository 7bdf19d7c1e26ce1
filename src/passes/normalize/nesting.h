// Makes nests perfect, with their parallel loops outside. This turns an i-k-j product into the i-j-k one:
//
//   for j: c[j] = 0                                 for j:
//   for k: for j: c[j] += a[k] * b[k][j]   becomes    c[j] = 0; for k: c[j] += a[k] * b[k][j]
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Each returns whether anything changed.

// Moves a guard that stands between two loops of the grid into the inner one.
bool sinkGuards(LoopNest& nest);
// Moves a loop that accumulates into a row inside the parallel loop along that row.
bool sinkAccumulations(LoopNest& nest);
// Joins neighbouring parallel loops that have the same bounds, where an iteration needs only its like in the first.
bool fuseSiblings(LoopNest& nest);

}  // namespace tornado::passes
