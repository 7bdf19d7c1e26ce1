// The meaning of the pure ops as code, for the constant folder and for the host's part of a task.
#pragma once

#include <span>

#include "ir/ir.h"

namespace tornado::ir {

// Whether the op's result depends on nothing but its scalar operands.
constexpr bool canEvaluate(Opcode code) { return code <= Opcode::Hypot; }

// `operandType` is the type of the first operand.
Bits evaluate(Opcode code, Type resultType, Type operandType, std::span<const Bits> operands);

}  // namespace tornado::ir
