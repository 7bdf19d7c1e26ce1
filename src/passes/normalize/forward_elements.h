// In straight-line code, a load of what was just stored takes that value, and a store that is overwritten unread goes.
//
//   c[i] = 0; s = c[i]; ...; c[i] = t      becomes      s = 0; ...; c[i] = t
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Returns whether anything changed.
bool forwardElements(LoopNest& nest);
bool forwardElementsIn(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
