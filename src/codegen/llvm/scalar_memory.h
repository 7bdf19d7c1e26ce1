// Spells the ops on variables and on single elements.
#pragma once

#include "codegen/llvm/writer.h"
#include "ir/ir.h"

namespace tornado::codegen::llvm {

// Binds the op's result. False if it is no such op.
bool spellScalarAccess(const ir::Op& op, Writer& writer);

}  // namespace tornado::codegen::llvm
