// Chooses how a GPU's threads share a kernel's iterations. Each rewrite is a version of the launch.
#pragma once

#include <vector>

#include "passes/reductions/reduction.h"
#include "passes/rewriting/emit.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

struct TuningOptions {
  GpuTraits gpu;
  bool tiling = true;
  bool reassociate = false;
};

// Takes a lowered module.
void mapToThreads(ir::Module& module, const Expectation& expectation, const TuningOptions& options);

// Only gives each iteration a thread of its own.
void mapToPlainThreads(ir::Module& module, const Expectation& expectation);

// Gives a reduction's threads several elements at a time. The reductions are not yet lowered; adds those of the new
// kernels.
void coarsenReductions(ir::Module& module, const Expectation& expectation, std::vector<Reduction>& reductions);

}  // namespace tornado::passes
