// Spells the pure ops, on scalars and on vectors alike.
#pragma once

#include <optional>

#include "codegen/llvm/writer.h"
#include "ir/ir.h"

namespace tornado::codegen::llvm {

// Gives the op's result, which is never poison; nothing if LLVM has no instruction with the op's meaning.
std::optional<Operand> spellArithmetic(const ir::Op& op, Writer& writer);

}  // namespace tornado::codegen::llvm
