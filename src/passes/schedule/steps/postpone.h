// `postpone k` takes the checks out of a loop that only reads. An iteration whose check would fail stops loading, and
// leaves a mark. If there is one, the loop runs again as it was written, and so faults alike.
//
//   for k:                                       for k: ok = c[k] < n; s += ok ? x[c[k]] : 0; failed |= !ok
//     check c[k] < n; s += x[c[k]]    becomes    if failed: for k: check c[k] < n; ...
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void postpone(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
