// Gives each launch a version that is fitted to what it is expected to be given, in ways that suit every device.
#pragma once

#include "passes/specialize/expectation.h"

namespace tornado::passes {

// The kernels are outlined.
void specialize(ir::Module& module, const Expectation& expectation);

}  // namespace tornado::passes
