// Puts a routine's body in the place of each call, as a call costs a GPU more than most of our routines do.
//
//   %y = call f, %x      becomes      %y = block { ...; break %result }
//
// Rare routines, and calls in rare branches, stay.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Returns whether anything changed, which leaves work for simplify().
bool inlineRoutines(ir::Module& module, ir::Function& kernel);

void removeUncalledRoutines(ir::Module& module);

}  // namespace tornado::passes
