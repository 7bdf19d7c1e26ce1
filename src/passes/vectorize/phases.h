// Runs a group's threads in loops. A barrier ends one loop over all threads and starts the next, so nobody waits.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Turns a kernel of groups into the program of a whole group: the control flow around its barriers, what all threads
// would do alike, and nests of `parallel` ops over the local ids for the rest. What a thread keeps from one nest to the
// next goes into shared arrays. A nest that shuffles has to run with one warp in each vector.
// A kernel goes on synchronizing if that cannot be, or if its threads may not all meet at the same barriers.
void splitIntoPhases(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
