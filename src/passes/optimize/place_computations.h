// Decides where pure ops run. Each goes out of the loops that do not change its operands, and equal ones become one,
// also if they stand in neighbouring branches.
//
//   loop { if c { f(a + b) }; if d { g(a + b) } }      becomes      t = a + b; loop { if c { f(t) }; if d { g(t) } }
//
// Nothing leaves a rare branch, and nothing costly leaves any branch. Indices that are first needed after a loop are
// computed after it.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Precondition: arithmetic is legalised, so that equal ops are one instruction whatever their facts. No pass may follow
// that reasons from those, as they then hold only where an op's result is used.
void placeComputations(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
