// The verifier's rules for the ops of lane_ops.def and legal_ops.def that have no signature.
#pragma once

#include "ir/ir.h"

namespace tornado::ir {

// Whether the op is one of those, and names a memory.
bool isLegalizedAccess(Opcode code);

// Precondition: the op names a memory if it should.
bool isWellFormedLegalizedOp(const Op& op);

}  // namespace tornado::ir
