// `jam i j ...` is unroll-and-jam. The iterations of short parallel loops, perfectly nested, run side by side, an op at
// a time. What they have in common is computed once, and loops that they run alike are shared:
//
//   for i < 2:                               s0 = s1 = 0
//     s = 0                      becomes     for k: x = b[k]; s0 += a[0][k] * x; s1 += a[1][k] * x
//     for k: s += a[i][k] * b[k]
//
// If the bounds of an inner loop depend on i, the copies share the iterations that all of them have.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void jam(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
