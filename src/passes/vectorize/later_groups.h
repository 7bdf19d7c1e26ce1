// In `for (j = t; j < n; j += groupSize)` the threads of a group read a row together, but one vector of them after
// another reads it in passes, with gaps that defeat the processor's prefetcher. The next group runs on the same core,
// so each such load asks for the element that it will read in one of those.
//
//   w = a[group * n + j];      ->      w = a[group * n + j];
//                                      prefetch a[(group + 4) * n + j];
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

// `code` is the program of one lane in a kernel of groups. If this returns true, `divergence` is out of date.
bool prefetchForLaterGroups(ir::Module& module, ir::Region& code, const Divergence& divergence);

}  // namespace tornado::passes
