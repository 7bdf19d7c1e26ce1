// Cuts vectors into parts that fit the processor's registers. Each op gets the longest parts that it can have, so
// floats fill their registers beside doubles. Where one op's parts are not those of the next, a `permute` with half or
// twice the lanes of its operands stands between them.
#pragma once

#include "ir/ir.h"
#include "passes/vectorize/width.h"

namespace tornado::passes {

void splitVectors(ir::Module& module, ir::Region& region, Width width);

}  // namespace tornado::passes
