// Gives each of a GPU's groups a tile of the band, and stages in shared memory what the tile uses again or would read
// across its rows. Each thread takes a smaller tile in registers. Every result still takes its terms in order.
#pragma once

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

// Takes only nests that reuse operands along two loops, which no other rule serves as well.
bool groupTilesForProducts(Scheduler& scheduler);
// Takes only nests in which neighbouring iterations read much the same, as the windows of a filter do.
bool groupTilesForWindows(Scheduler& scheduler);
bool groupTiles(Scheduler& scheduler);

}  // namespace tornado::passes::rules
