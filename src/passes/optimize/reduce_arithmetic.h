// Replaces operations by cheaper ones that give the same, from their constants and the ranges of their operands.
//
//   %q = div %x, 68           becomes      %q = mul_high %x, 63161284      if 0 <= x < 2^26
//   %r = rem %x, 68                        %r = add (mul %q, -68), %x
//   %y = div %f, 256.0                     %y = mul %f, 0.00390625
//   %c = lt %x, 0                          false
//
// The division is Granlund and Montgomery's. Equal quotients are left for a later pass to share.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void reduceArithmetic(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
