// Copies a loop's body, so that fewer tests and jumps are run, and so that indices become constants or differ by them.
//
//   for (k = 0; k < 3; k++) f(k)      becomes      f(0); f(1); f(2)
//   for (k = a; k < n; k++) f(k)      becomes      for (k = a; k < n - 3; k += 4) { f(k); ...; f(k + 3) }
//                                                  for (; k < n; k++) f(k)
//
// A loop's `unroll` decides, and without one its size does. Both passes leave work for simplify().
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Loops whose count follows from constants, however the counter steps. Returns whether there were any.
bool unrollShortLoops(ir::Module& module, ir::Function& function);

// The others. Those that it makes are marked not to be unrolled again.
void unrollLongLoops(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
