// Where Java's arithmetic is not the machine's, surrounds the instruction with what makes up the difference:
//   %q = div %a, %b     becomes     %odd = ult (%b + 1), 2
//                                   %d = select %odd, 1, %b
//                                   %q = select %odd, (neg %a), (div [in_range] %a, %d)
// Likewise shifts, casts of floats to integers, and the minimum and maximum of floats; on scalars and on vectors.
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

namespace tornado::passes {

// For the emitters of LLVM IR and PTX. Afterwards:
// - an integer `div` or `rem` has a positive divisor or is `in_range`, and a shift is `in_range`;
// - on the CPU device a cast of a float to an integer is `in_range`, and there is no `min` or `max` of floats, no
//   `dp4a`, and no division of a vector of ints but by a constant;
// - for PTX such a cast saturates, but meets NaN only from f32 to i32, and `min` and `max` of floats are left only for
//   f32 from sm_80 on.
void legalizeArithmetic(ir::Module& module, const ir::Target& target);

}  // namespace tornado::passes
