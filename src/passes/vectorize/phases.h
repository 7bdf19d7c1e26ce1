// Runs a group's threads in loops. A barrier ends one loop over all threads and starts the next, so nobody waits.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Turns a kernel of groups into the program of a whole group: the control flow around its barriers, and between them
// nests of `parallel` ops over the local ids. What a thread keeps from one to the next goes into shared arrays.
// A kernel that shuffles, or whose threads may not all meet at the same barriers, goes on synchronizing.
void splitIntoPhases(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
