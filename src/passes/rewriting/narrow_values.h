// Java computes with bytes, shorts and chars as ints, so an update of such an element is strewn with casts.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Whether the element is narrow, and the op is a cast or mask that keeps as many low bits of its first operand.
bool keepsElementBits(const ir::Op& op, ir::Type element);

// What the value is made from by such ops. A store to the element cannot tell the two apart.
const ir::Value* withoutCasts(const ir::Value* value, ir::Type element);

// Whether the value evidently lies in the range of a signed, or an unsigned, integer of that many bytes.
bool fitsInBytes(const ir::Value* value, int bytes, bool isSigned);

}  // namespace tornado::passes
