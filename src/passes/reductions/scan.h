// Runs a loop with `scan` ops in parallel, in three steps. Its iterations are cut into chunks, one for each thread.
//
//   1. Each thread finds the total of its chunk, with a copy of the loop that computes only the terms.
//   2. The totals are scanned, which is a shorter loop of the same kind. That gives the start of each chunk.
//   3. Each thread runs its chunk in order, from that start.
//
// A loop whose terms depend on what it scans or stores, or that scans by key, runs in order.
#pragma once

#include "ir/ir.h"
#include "passes/reductions/target.h"

namespace tornado::passes {

// Leaves `scan` ops only in kernels of one thread, or in kernels that are no longer launched.
void splitScans(ir::Module& module, const ReductionTarget& target);

}  // namespace tornado::passes
