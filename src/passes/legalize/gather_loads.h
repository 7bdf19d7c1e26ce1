// Loads whose indices differ by constants are made from one index, only once each, and 16 bytes at a time where they
// fill an aligned run.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void gatherLoads(ir::Module& module, ir::Function& kernel);

// The most elements of this memory in one access.
int widestRun(const ir::Memory& memory);

}  // namespace tornado::passes
