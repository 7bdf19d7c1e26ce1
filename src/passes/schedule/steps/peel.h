// `peel y yy 4 any x xx 4 0` cuts the interior of one or two parallel loops into whole tiles, in which the tests for
// the edges are decided. The iterations around them, with their tests, are dealt to the same tiles:
//
//   for x < n:                                        for x < tiles:
//     b[x] = a[max(x - 1, 0)]          becomes          for xx < 4: b[4 + 4 * x + xx] = a[3 + 4 * x + xx]
//                                                       iterations x, x + tiles, ... of the rest
//
// Each loop has four words: its name, that of the loop within a tile, the tile's size, and what the tiles' first
// iterations leave when divided by it, or `any`. Idle tiles come first if that lets warps start at a cache line.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void peel(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
