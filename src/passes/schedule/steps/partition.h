// `partition j m START END` gives each iteration of the inner loop m an accumulator of its own for the whole of the
// loop j, and combines them only afterwards. The order of the terms must not show.
//
//   for j < n:                                   for start < 8: p[start] = 0
//     for m < 8:                    becomes      for j < n: for m < 8: p[m] += a[8 j + m]
//       s += a[8 j + m]                          for end < 8: s += p[end]
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void partition(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
