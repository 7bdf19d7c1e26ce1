// Tiles a contraction. A group computes a square of results: it stages a slab of each operand in shared memory, while
// it fetches the next, and each thread folds the slab into a square of accumulators in registers. Every result still
// takes its terms in order.
#pragma once

#include "passes/rewriting/emit.h"
#include "passes/specialize/nest.h"

namespace tornado::passes {

// On failure the version is spoilt.
bool tileContraction(Version& version, const Nest& nest, const GpuTraits& gpu);

}  // namespace tornado::passes
