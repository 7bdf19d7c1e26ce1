// What the passes that keep elements in values share.
#pragma once

#include "ir/builder.h"

namespace tornado::passes {

// Of one element, and not atomic.
inline bool isPlainAccess(const ir::Op& op) {
  return (op.code == ir::Opcode::Load && op.results.size() == 1) ||
         (op.code == ir::Opcode::Store && op.operands.size() == 2);
}

// What a load gives after the value has been stored.
inline ir::Value* asStored(ir::Builder& b, ir::Value* value, ir::Type element) {
  if (element == ir::kI8) return b.apply(ir::Opcode::ToByte, {value});
  if (element == ir::kI16) return b.apply(ir::Opcode::ToShort, {value});
  return element == ir::kU16 ? b.apply(ir::Opcode::And, {value, b.i32(UINT16_MAX)}) : value;
}

}  // namespace tornado::passes
