// Replaces the math functions by arithmetic, for the emitters that have no math library:
//   %y = exp %x     becomes     %shifted = fma %x, 1.442695, 12583166.0
//                               ...
//                               %y = mul %partly, %power
// The usual arguments take a path without branches, and the others an `if [rare]`. A lane's result is the same in a
// vector of any length and as a scalar. A kernel that uses a function very often calls it as a routine.
#pragma once

#include "ir/ir.h"
#include "ir/target.h"

namespace tornado::passes {

// Afterwards no op from `sin` to `hypot` is left, no `remainder`, and no `rem` of floats.
void expandMath(ir::Module& module, const ir::Target& target);

}  // namespace tornado::passes
