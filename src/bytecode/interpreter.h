// The effect of each instruction on the state, other than the jumps.
#pragma once

#include "bytecode/context.h"

namespace tornado::bytecode {

// `next` follows `instruction` in its block, or is null.
void execute(Context& context, const Instruction& instruction, const Instruction* next);

// Whether a conditional jump is taken. `previous` precedes it in its block, or is null.
ir::Value* popCondition(Context& context, const Instruction& jump, const Instruction* previous);

}  // namespace tornado::bytecode
