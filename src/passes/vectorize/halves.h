// A half that goes round a loop is its 16 bits, which each iteration widens, and narrows again. Carrying its float
// instead leaves only the rounding, which is two instructions.
//
//   loop (bits = 0) {                                 loop (sum = 0.0) {
//     bits = toHalf(toFloat(bits) + x);      ->         sum = toFloat(toHalf(sum + x));
//   }                                                 }
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void carryHalvesAsFloats(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
