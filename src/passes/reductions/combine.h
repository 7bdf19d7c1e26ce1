// The operators of `reduce` and `scan`, and how far the order of their terms matters.
#pragma once

#include "ir/builder.h"

namespace tornado::passes {

inline bool isComparison(ir::Opcode combine) { return combine >= ir::Opcode::Lt && combine <= ir::Opcode::Ge; }
inline ir::Opcode combineOf(const ir::Op& op) { return op.get<attr::Combine>().with; }

// The value that changes nothing when it is combined with another.
ir::Value* identityOf(ir::Builder& builder, ir::Opcode combine, ir::Type type);
// The later value may be a double where the earlier is a float. The result has the earlier one's type.
ir::Value* combined(ir::Builder& builder, ir::Opcode combine, ir::Value* earlier, ir::Value* later);
ir::Value* haveSameBits(ir::Builder& builder, ir::Value* a, ir::Value* b);
ir::Value* isNotIdentity(ir::Builder& builder, ir::Opcode combine, ir::Value* value);

void appendReduce(ir::Builder& builder, ir::Opcode combine, ir::Memory* memory, ir::Value* index, ir::Value* term);

// What would come of giving a kernel's iterations other numbers, or of running several as one.
enum class Regrouping : uint8_t {
  Free,       // the same result
  Rounds,     // a sum or product would round differently, so all executions must do it alike
  Forbidden,  // a wrong result: the kernel scans, or has a comparison that keeps the first or last of equal values
};

Regrouping regroupingOf(const ir::Function& kernel);

bool reducesOrScans(const ir::Function& kernel);

}  // namespace tornado::passes
