// `pipeline k` overlaps the copy that `stage` put at the start of a loop with the work of the iteration before. Each
// table gets two halves that take turns, which also saves one of the two barriers:
//
//   for k:                                      tile[0] = fetch(0); barrier
//     x = fetch(k); barrier        becomes      for k:
//     tile = x; barrier                           x = fetch(k + 1); work(tile[k % 2])
//     work(tile)                                  tile[(k + 1) % 2] = x; barrier
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void pipeline(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
