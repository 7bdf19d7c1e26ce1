// `stage k a b ...` has a group copy what it is about to load from those arrays into shared memory, at the start of
// each iteration of the loop. That is the innermost one bound to threads, or one within it:
//
//   for t < 64 (threads):                     for t < 64 (threads):
//     for k:                       becomes      for k:
//       for kk < 64:                              x = a[64 * k + t]; barrier; tile[t] = x; barrier
//         s += a[64 * k + kk]                     for kk < 64: s += tile[kk]
//
// The copy covers the loops bound to threads, the parallel loops within a thread and the loops inside k, if their
// counts are constants. It is read in the order of the addresses, and laid out to suit the threads that use it.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void stage(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
