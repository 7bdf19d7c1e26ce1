// Many spellings of a nest become one, so that the rules see what it computes and not how it was written.
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Afterwards no loop is bound, unless the order of the iterations shows: then the parallel loops are bound as written.
void normalize(LoopNest& nest);

}  // namespace tornado::passes
