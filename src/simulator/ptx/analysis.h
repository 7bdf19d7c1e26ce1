#pragma once

#include "simulator/machine/program.h"

namespace tornado::sim {

// Sorts the blocks so that running the earliest one first makes lanes reconverge: a block follows all that lead to it,
// a loop is contiguous, and its back edges go through one last block, where lanes wait for the rest of the iteration.
// Unreachable blocks are dropped. Any order computes the same values, so irreducible loops need no care.
void orderBlocks(Function& function);

// Works out the kernel's registers, local memory and shared-memory layout, with those of the functions it calls.
void assignResources(const Module& module, Function& kernel);

}  // namespace tornado::sim
