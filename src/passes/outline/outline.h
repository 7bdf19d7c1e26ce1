// Splits a task into kernels and a host program. Each nest of parallel ops is a kernel; so is each stretch of
// sequential work between them, on one thread. The host keeps the control flow around them.
#pragma once

#include <array>
#include <vector>

#include "ir/builder.h"

namespace tornado::passes {

void outlineKernels(ir::Module& module);

// Makes a kernel of `body`, which ends in a terminator, and appends its launch.
ir::Function& outlineKernel(ir::Builder& host, std::vector<ir::Op*> body, const std::array<ir::Value*, 3>& extent);

// Sets the kernel's buffers to the global memories that it uses.
void listBuffers(ir::Function& kernel);

}  // namespace tornado::passes
