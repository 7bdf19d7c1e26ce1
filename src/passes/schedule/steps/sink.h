// `sink j k` moves a short parallel loop into the sequential loop k, although that carries values and has other work
// around it. Each iteration of j keeps its values in an element of a private array, and its order of k:
//
//   for j < 1024:                              for j_before < 1024: sums[j] = 0
//     s = 0                                    for k:
//     for k: s += a[k][j]        becomes         for j < 1024: sums[j] += a[k][j]
//     y[j] = s                                 for j_after < 1024: y[j] = sums[j]
//
// A walk down columns so becomes one along rows. After a split of k, it blocks a deep product for the cache.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void sink(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
