// `preload j` makes a loop's loads from buffers one iteration early, so that they are under way while the threads wait
// at a barrier or work on something else. Each is made just before the barrier that followed it.
//
//   for j < n:                                   x = a[0]
//     t[m] = a[j]                   becomes      for j < n:
//     barrier; work(t)                             t[m] = x; if j + 1 < n: x = a[j + 1]
//                                                  barrier; work(t)
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void preload(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
