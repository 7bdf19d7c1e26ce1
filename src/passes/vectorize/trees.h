// Unrolls the loops of tree reductions and scans, whose counters halve or double. Each step then has a constant number
// of threads, or shuffles by a constant distance.
//
//   for (s = 2; s > 0; s /= 2) {              if (t < 2) sum[t] += sum[t + 2];
//     if (t < s) sum[t] += sum[t + s];   ->   barrier;
//     barrier;                                if (t < 1) sum[t] += sum[t + 1];
//   }                                         barrier;
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Returns whether there were any.
bool unrollTrees(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
