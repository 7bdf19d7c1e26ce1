// A sanitizer sees threads, not iterations. Two iterations that race must therefore not end up in one thread.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Sets Function::keepsIterationsApart where a store's index comes from the data, since only there is independence not
// proved. Other kernels stay as they would be on a GPU, so the sanitizer checks their optimised code.
void exposeRaces(ir::Module& module);

}  // namespace tornado::passes
