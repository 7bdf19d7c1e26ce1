// Copies of a launch, each with a kernel of its own at the end of Module::kernels. The caller places them.
#pragma once

#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

// The parallel ops, outermost first.
std::vector<ir::Op*> nestOf(const ir::Function& kernel);

// Makes a parallel op a plain loop.
void runInOrder(ir::Module& module, ir::Op& loop);

ir::Op* twinOf(ir::Module& module, const ir::Op& launch);
// Only the outermost `depth` loops stay parallel.
ir::Op* orderedTwinOf(ir::Module& module, const ir::Op& launch, int depth);

}  // namespace tornado::passes
