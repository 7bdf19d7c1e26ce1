// An iteration that pads a tile repeats the work of a real one, so that all take the same way through the code. It must
// leave no trace, and must not read what the real one may be writing.
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes::steps {

// Puts each such access in `body`, which is a copy of the work of `original`, under `exists`. Refuses if what the
// guarded loads then give could lead another access astray.
void muteSurplusIterations(const LoopNest& nest, ir::Region& body, ir::Value* exists, const ir::Op& original);

// The private arrays that the op writes and that nothing outside it uses, so that each iteration starts them afresh.
MemorySet scratchOf(const LoopNest& nest, const ir::Op& op);

}  // namespace tornado::passes::steps
