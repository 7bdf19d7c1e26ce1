// Joins accesses to neighbouring elements into the 8- and 16-byte ones that a GPU makes in one instruction.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Precondition: the module is lowered, for a device whose buffers are aligned to 16 bytes.
void widenAccesses(ir::Module& module);

}  // namespace tornado::passes
