// Removes what no effect depends on, including values that only go round a loop and arrays that nothing reads.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Returns whether anything went.
bool removeDeadCode(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
