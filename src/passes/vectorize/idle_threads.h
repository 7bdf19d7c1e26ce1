// Leaves out of a phase the threads that would do nothing in it.
//
//   for (t = 0; t < 256; t++)                       for (t = 0; t < min(256, s); t++)
//     if (t < s) sum[t] += sum[t + s];      ->        sum[t] += sum[t + s];
#pragma once

#include "ir/builder.h"

namespace tornado::passes {

// Lowers the count of a `parallel` op over local ids, which are below `width`, if all that it does is under guards that
// only its first threads pass. The new count is computed at `before`, and is a multiple of `granularity`.
void skipIdleThreads(ir::Builder& before, ir::Op& parallel, int width, int granularity);

}  // namespace tornado::passes
