// `split i ii 8 TAIL` cuts a loop into tiles. The loop over the tiles keeps the name, and the new one runs within a
// tile:
//
//   for i < n: work(i)      becomes      for i < ceil(n / 8): for ii < 8: work(8 * i + ii)
//
// TAIL says what becomes of a last tile that is not whole. If none is expected, the version assumes that there is none.
//
//   exact    there must be none
//   short    its inner loop is shorter
//   guard    the iterations past the end do nothing
//   clamp    they repeat the last one, but for its stores, so that they can be jammed and can meet at barriers
//   peel     it is a loop of its own, ii_rest, after the whole tiles
//   branch   the same, but chosen within the loop over the tiles
//   shift    it is moved back to end with the loop. As with clamp, but an index is still a sum of the counters
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void split(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
