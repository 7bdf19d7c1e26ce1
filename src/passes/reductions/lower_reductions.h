// Turns `reduce` and `scan` into ops that devices have. It runs after scheduling, so that earlier passes see plain
// nests. A `reduce` takes the first of these ways that fits it:
//
//   its element is the same in all iterations    a total in each thread's registers            totals.h
//   its elements are few, and often updated      a copy of them for each group                 copies.h
//   otherwise                                    an atomic for each term                       single_updates.h
//
// For the first two, the nest is shared among a few groups (partition.h), by the cost rules of workload.h.
#pragma once

#include "passes/reductions/target.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

// Precondition: the kernels are outlined.
void lowerReductions(ir::Module& module, const Expectation& expectation, const ReductionTarget& target);

}  // namespace tornado::passes
