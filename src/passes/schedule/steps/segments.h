// `segments i k` is for rows that are consecutive segments of one array, as in a CSR matrix. A group maps all its rows'
// elements side by side into shared memory, and then each thread folds its own row in order. If a check would fail, or
// the starts do not rise, the group runs the loop as it was written, and so faults alike.
//
//   for i:                                                  for i in groups: for thread < 128:
//     for k in starts[i] .. starts[i + 1]:      becomes       for k in the group's range, by 128: t[k] = v[k] * x[c[k]]
//       s += v[k] * x[c[k]]                                   barrier; for k in the thread's own range: s += t[k]
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void segments(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
