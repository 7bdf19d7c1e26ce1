// The CPU device's default schedule. It ranks the loops that could have the SIMD lanes by cpu_costs.h, and takes the
// best that is legal:
//
// - A loop of the band goes along x, and so gets the lanes. Another may run inside it, a block at a time, if it repeats
//   what the lanes load, or if it walks the rows that they lie across. The rest go on the grid around them.
// - Or the band stays scalar, and loops inside it get lanes of their own.
//
// cpu_reuse.h then makes use of what is repeated.
#pragma once

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

bool giveLanes(Scheduler& scheduler);

}  // namespace tornado::passes::rules
