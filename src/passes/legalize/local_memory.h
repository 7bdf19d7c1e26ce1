// The shared and private arrays of the kernels.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Zeroes shared arrays, as Java's new arrays are, and turns atomics on private ones into plain accesses.
// Throws Error(Unsupported) if a thread needs more private memory than a GPU gives it.
// Precondition: the kernels are outlined, and reductions are not yet lowered.
void prepareLocalMemory(ir::Module& module);

// Whether all that the kernel does before its first barrier is that zeroing.
bool zeroesSharedArrays(const ir::Function& kernel);

}  // namespace tornado::passes
