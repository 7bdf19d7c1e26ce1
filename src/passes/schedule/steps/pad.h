// `pad k [i...]` gives a triangular loop the same bounds in all iterations of the loops named after it. By default
// those are the parallel loops around it that are not bound to groups or the grid. The added iterations leave no trace:
//
//   for i < 8:                                  for i < 8:
//     for k <= first + i:          becomes        for k <= first + 7:
//       s += a[i][k] * b[k]                         s = k <= first + i ? s + a[i][k] * b[k] : s
//
// They do load, from arrays that the loop does not write, so the host must be able to show that they stay in bounds.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void pad(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
