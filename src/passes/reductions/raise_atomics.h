// An atomic addition whose result nobody looks at is a reduction, if nothing else in the kernel uses that array:
//
//   %old = atomic_add @h %k, %x      becomes      reduce [with=add] @h %k, %x
#pragma once

#include <span>

#include "passes/reductions/target.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

// The ops are all that a kernel has, or will have. Returns whether anything changed.
bool raiseAtomics(std::span<ir::Op* const> ops);

// A KernelContext kernel whose threads never wait for each other is a parallel loop over its global ids. This adds
// such a version of each in which groups of our own choosing would save atomics.
void raiseAtomicsOfGrids(ir::Module& module, const Expectation& expectation, const ReductionTarget& target);

}  // namespace tornado::passes
