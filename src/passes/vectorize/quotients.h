// An index such as `j / 32 * 34 + j % 32` looks irregular, but where all lanes lie in one block of 32 its quotient is
// uniform and its remainder rises like j. One scalar test tells, and chooses a copy of the code that knows it.
//
//                                   if (first % 32 + lanes - 1 < 32) {
//   scale = a[j / 32 * 34];           scale = a[first / 32 * 34];                    // one scalar
//   w = a[... + j % 32];      ->      w = a[... + first % 32 + lane];                // one vector
//                                   } else { as before }
//
// The same goes for shifts and masks, and for a divisor that is only uniform, as in `row = i / width`.
#pragma once

#include "ir/ir.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

// Keeps `divergence` up to date. Gives the most lanes with which the tests mostly pass.
int splitAtQuotients(ir::Module& module, ir::Region& code, Divergence& divergence);

}  // namespace tornado::passes
