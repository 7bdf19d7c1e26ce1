// `narrow` keeps the CPU device from using its longest registers. A loop that only streams from memory gains nothing by
// them, and loses where their accesses straddle cache lines.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void narrow(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
