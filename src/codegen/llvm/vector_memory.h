// Spells the ops that access memory for a vector of lanes.
#pragma once

#include "codegen/llvm/writer.h"
#include "ir/ir.h"

namespace tornado::codegen::llvm {

// Binds the op's results. False if it is no such op.
bool spellVectorAccess(const ir::Op& op, Writer& writer);

}  // namespace tornado::codegen::llvm
