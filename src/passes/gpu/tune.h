// Chooses how a GPU's threads share a kernel's iterations. Each rewrite is a version of the launch.
#pragma once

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

}  // namespace tornado::passes
