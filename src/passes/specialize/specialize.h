// Gives each launch a version that is fitted to what it is expected to be given, in ways that suit every device.
#pragma once

#include <vector>

#include "passes/reductions/reduction.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

// The kernels are outlined and their reductions not yet lowered. Adds the reductions of the new kernels.
void specialize(ir::Module& module, const Expectation& expectation, std::vector<Reduction>& reductions);

}  // namespace tornado::passes
