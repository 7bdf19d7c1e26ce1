// Removes what no effect depends on, including values that only go round a loop and arrays that nothing reads.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// The values that an op's operands are passed on to, if that is all it does with them.
const std::vector<ir::Value*>* destinationsOf(const ir::Op& op);

// Returns whether anything went.
bool removeDeadCode(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
