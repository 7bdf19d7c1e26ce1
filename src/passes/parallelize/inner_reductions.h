// A reduction gives up the order of all its terms, so also that of the plain loops inside a @Parallel one:
//
//   for (@Parallel int y ...) for (int x ...) sum[0] += a[y * n + x];
//
// is as parallel in x as in y, and reads memory better along x.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// The one loop in the parallel op, if it has a `reduce` and is worth testing for independence. Otherwise null.
ir::Op* findReducingInnerLoop(const ir::Op& parallel);

// Lets a schedule reorder the loop's sums and products into `memory`, if that is annotated @Reduce.
void allowReorderingInto(const ir::Memory& memory, const ir::Op& loop);

}  // namespace tornado::passes
