// Local identities of pure ops. Each holds for every input, NaN, -0.0 and overflow included.
#pragma once

#include <vector>

#include "ir/builder.h"

namespace tornado::ir {

// A simpler value equal to the op's result, or null. It may put `operands` into their canonical order.
Value* fold(Builder& builder, Opcode code, Type type, std::vector<Value*>& operands);

// The comparison that holds for (b, a) when `code` holds for (a, b).
Opcode mirrored(Opcode code);
// The comparison of integers that holds when `code` does not.
Opcode inverted(Opcode code);

}  // namespace tornado::ir
